"""Atoms, constraints, the pool of situations, and sampling."""
