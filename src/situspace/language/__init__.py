"""This package derives sentences, logical forms, hold-out sets and competitors from a grammar."""
