"""Feed, match, classify; known gaps and the exit code. `render` writes the reports."""
