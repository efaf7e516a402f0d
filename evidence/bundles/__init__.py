"""Writing a bundle, reading it, and checking that it holds."""
