"""A world that exceeds these sizes is refused at once, before it can exhaust the machine."""

MAX_STATEMENTS = 2_000
MAX_ATOMS = 2_000
MAX_GROUND_CLAUSES = 100_000
MAX_GROUNDING_STEPS = 2_000_000
MAX_FORMULA_DEPTH = 60
MAX_TERM_LENGTH = 200_000
MAX_DISJUNCTS = 10_000
MAX_SENTENCES = 500_000
MAX_WORDS_IN_SENTENCE = 64
POOL_LIMIT = 1_000_000  # by default, a world with more situations is sampled without a pool
