"""vecrun, a conformance test-vector runner. Its API is in `vecrun.runner`."""
