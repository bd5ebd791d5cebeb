"""These sentences stand in the captions of both tables and figures."""

BY_OBSERVATION = "Every scored sentence of every model counts once."
COMPETITOR = "A competitor is an atom that could be true, but not together with the sentence."
