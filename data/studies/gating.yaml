# This study repeats `direct` with entities only, and with enough fresh seeds to decide whether gates
# help. Its size and its claims were fixed before it ran.
extends: paper # the 2026 paper's method, apart from what follows
question: Do gated networks do better than the others on the hardest test? # heads the report
release: release # your clone of the authors' repository; or use --config release=PATH
from_release: vectors # take only their vectors, and not their trained networks
architectures: [srn, gru, lstm, abspe, rope] # the networks to train
entities: [true] # every network also learns who and what a sentence is about
seed: 2026 # so that no model repeats one of `direct`
seeds: 30 # models for each network and split
claims: data/studies/claims/gating.yaml # judged in place of the world's claims
statistics: {selection: false} # the claims decide, so the mixed models need no search
archive_every: 25 # keeps the archive small
