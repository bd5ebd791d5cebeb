"""This package draws conclusions from the scores: mixed models, claims, baselines and leakage."""
