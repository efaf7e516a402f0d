"""The kinds of implementation."""
