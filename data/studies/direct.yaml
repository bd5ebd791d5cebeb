# Is our training the authors'? Their five main networks, trained by us in their own space.
# Add `--config release=PATH` if your clone of their repository is not ./release.
study: direct
question: Does our training give the paper's results, in the authors' own space?
release: release
from_release: vectors
architectures: [srn, gru, lstm, abspe, rope]
