"""Scores, and the statistics on them."""
