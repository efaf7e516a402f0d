"""The child process of the `python` kind, which serves a function over the stream protocol.

It runs under any Python from 3.8, which need not have vecrun. So these files import only the
standard library and each other, and as little as they can, because each run waits for them.
"""
