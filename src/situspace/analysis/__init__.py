"""What is concluded from the scores: mixed models, claims, floors and leakage."""
