"""Sources: a git commit or a download, fetched once into a cache."""
