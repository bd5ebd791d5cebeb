"""This package turns a study into steps, finds those that are due, and runs them in Snakemake."""
