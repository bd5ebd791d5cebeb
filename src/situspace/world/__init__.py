"""This package defines a world's atoms and constraints, and finds and samples its situations."""
