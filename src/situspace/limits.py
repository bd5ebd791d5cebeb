"""Sizes beyond which a world is refused at once, rather than after exhausting the machine."""

MAX_ATOMS = 2_000
MAX_GROUND_CLAUSES = 100_000
MAX_GROUNDING_STEPS = 2_000_000
MAX_FORMULA_DEPTH = 60
MAX_DISJUNCTS = 10_000
MAX_SENTENCES = 500_000
MAX_WORDS_IN_SENTENCE = 64
