"""This package gives the rules their folders and batches, and holds the jobs that they run."""
