"""Whatever exceeds these sizes is refused at once, before it can exhaust the machine."""

MAX_STATEMENTS = 2_000
MAX_ATOMS = 2_000
MAX_ENTITIES = 2_000
MAX_SETS = 2_000
MAX_ARGUMENTS = 20
MAX_GROUND_CLAUSES = 100_000
MAX_GROUNDING_STEPS = 2_000_000  # the subformulas of one formula, with its quantifiers spelt out
MAX_TOTAL_SIZE = 20_000_000  # those of all constraints, or of all sentences
MAX_FORMULA_DEPTH = 60
MAX_TERM_LENGTH = 200_000
MAX_DISJUNCTS = 10_000
MAX_RULES = 50_000
MAX_SENTENCES = 500_000
MAX_WORDS_IN_SENTENCE = 64
MAX_SELECTIONS = 50_000_000  # sentences × patterns, or sentences × drawn splits
MAX_PRESENTATIONS = 20_000_000  # the sentences of an epoch, with their repeats
FREQUENCY_RANGE = 1e-30, 1e30
MAX_CHAINS = 10_000
MAX_SAMPLES = 10_000_000
MAX_SAMPLED_VALUES = 500_000_000  # samples × atoms
MAX_SAMPLING_WORK = 10_000_000_000  # chains × steps × atoms
MAX_STEPS = 100_000_000  # of one chain
POOL_LIMIT = 1_000_000  # by default, a world with more situations is sampled without a pool
