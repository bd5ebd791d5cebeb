"""The version of each component's mathematics, which is part of its results' identity.

Raise one when the component computes something else, and not when it only rounds differently:
every model that rests on it is then trained again. tests/test_golden.py fails if results and
version part ways. Objectives and measures declare their own.
"""

VERSIONS = {
    "sampling": 1,
    "competitive": 1,
    "situations": 1,
    "language": 1,
    "competitors": 1,
    "word_measures": 1,
    "statistics": 1,
    "training": 1,
    "srn": 1,
    "elman": 1,
    "gru": 1,
    "mgu": 1,
    "lstm": 1,
    "attention": 1,
    "dual": 1,
    "bag_of_words": 1,
    "custom": 1,
}
