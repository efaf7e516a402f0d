"""Which files make up a suite."""
