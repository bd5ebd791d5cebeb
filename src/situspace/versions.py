"""Each component's mathematics has a version, which is part of the identity of its results.

Raise a version when the component computes something else, but not when it only rounds differently,
because every model that depends on the component is then trained again. tests/test_golden.py fails
if a result changes while its version stays the same. Objectives and measures declare their own
versions.
"""

VERSIONS = {
    "sampling": 1,
    "probabilities": 1,
    "competitive": 1,
    "situations": 1,
    "design": 1,
    "language": 1,
    "draws": 1,
    "competitors": 1,
    "word_measures": 1,
    "statistics": 1,
    "baselines": 1,
    "item_contrasts": 1,
    "human_fits": 1,
    "training": 1,
    "srn": 1,
    "elman": 1,
    "gru": 1,
    "mgu": 1,
    "lstm": 1,
    "attention": 1,
    "dual": 1,
    "bag_of_words": 1,
    "retrieval_integration": 1,
    "pretrained": 1,
    "custom": 1,
    "readout": 1,
}
