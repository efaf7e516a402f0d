"""Addresses of repositories and servers, without the credentials that they may hold."""

import re

# The second form is a password with a slash in it, which only a port could be mistaken for.
_USER = re.compile(r"(?<=://)(?:[^/:\s]*:(?!\d+/)[^@\s]*|[^/\s]*)@(?:[^/\s]*@)?")
_QUERY = re.compile(r"""(?<=://)([^?\s]*)\?[^\s'"]*""")


def without_credentials(text: str) -> str:
    """The text, with no user, password or query in any of its addresses."""
    return _QUERY.sub(r"\1", _USER.sub("", text))
