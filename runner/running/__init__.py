"""A run on its way from the flags to the log, the reports and the bundle."""
