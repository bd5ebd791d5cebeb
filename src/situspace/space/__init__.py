"""The competitive layer, fuzzy connectives and the comprehension score."""
