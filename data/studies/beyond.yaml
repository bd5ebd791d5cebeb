# This study varies how the epoch and the learning rate are chosen, and adds two kinds of network.
extends: paper # the 2026 paper's method, apart from what follows
# The question heads the report.
question: Do selection on the test set, a tuned rate, one gate or dual attention change the picture?
# The networks to train; workflow_config.yaml defines them.
architectures: [gru, gru_share, gru_last, mgu, rope, dual, rope_h80, rope_h80_tuned]
entities: [true] # also learn who and what a sentence is about
training: {epochs: 300} # passes through the training sentences
statistics: {selection: false} # fit one fixed statistical model, without a search
