"""The pytest plugin, which `pytest_plugin.py` imports once a config is named."""
