"""A study's settings, its files, and its other sources of results."""
