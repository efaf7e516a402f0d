"""A project: its config, and the suites, plug-ins and files that the config names."""
