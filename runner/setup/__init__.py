"""Setting a project up: presets, starter adapters, and moving the pins of its sources."""
