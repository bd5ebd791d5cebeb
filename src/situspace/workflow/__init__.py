"""What the Snakefile needs: the plan of a study, fingerprints and progress."""
