"""Snakemake's side: the steps of a study, which of them are current, and their jobs."""
