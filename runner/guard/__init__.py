"""The guard on all that a command is told to write: vecrun replaces only what it wrote."""
