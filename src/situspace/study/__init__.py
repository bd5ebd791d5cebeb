"""A study: from its settings to the trials to run, and the identity of each result."""
