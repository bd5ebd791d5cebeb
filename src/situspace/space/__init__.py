"""This package builds situation vectors, and computes connectives and comprehension scores."""
