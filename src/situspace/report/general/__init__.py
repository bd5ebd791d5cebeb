"""These tables and figures suit a study of any world."""
