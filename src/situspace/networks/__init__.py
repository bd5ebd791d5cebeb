"""This package defines the networks as torch modules."""
