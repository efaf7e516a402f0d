"""One module a command. Each command returns its exit code."""
