# Is our training the authors'? Their five main networks, trained by us in their own space.
# Add `--config release=PATH` if your clone of their repository is not ./release.
study: direct
release: release
from_release: vectors
architectures: [srn, gru, lstm, abspe, rope]
