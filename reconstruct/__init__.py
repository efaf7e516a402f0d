"""From vectors as they are written to self-contained cases."""
