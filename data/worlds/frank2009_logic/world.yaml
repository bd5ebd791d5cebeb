# The paper's world. Its language gains negation, quantifiers and coordination.
extends: frank2009
