"""What every other folder builds on: errors, limits, JSON values, files and tables."""
