"""Looking inside a world or a finished run: the public API."""
