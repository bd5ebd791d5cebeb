"""This package implements the public API, which inspects worlds, studies and finished runs."""
