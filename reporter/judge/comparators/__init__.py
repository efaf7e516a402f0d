"""The match rules."""
