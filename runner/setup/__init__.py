"""Setting a project up: presets, starter adapters, and updating its sources."""
