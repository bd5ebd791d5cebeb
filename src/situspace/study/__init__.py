"""This package leads from a study's settings to its trials, and to each result's identity."""
