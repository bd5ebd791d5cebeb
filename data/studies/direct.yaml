# This study trains the 2026 paper's five main networks on the authors' own vectors.
extends: paper # the 2026 paper's method, apart from what follows
question: Does our training give the paper's results, in the authors' own space? # heads the report
release: release # your clone of the authors' repository; or use --config release=PATH
from_release: vectors # take only their vectors, and not their trained networks
architectures: [srn, gru, lstm, abspe, rope] # the networks to train
