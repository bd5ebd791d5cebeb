# This is a short version of the 2026 paper's study, with fewer models and less training.
extends: paper # the 2026 paper's method, apart from what follows
# The question heads the report.
question: Can neural networks learn truth conditions? This is a first, short look.
architectures: [srn, gru, rope] # the networks to train
seeds: 2 # train each network twice, from different random weights
training: {epochs: 50, validation: last_epoch} # fifty passes through the data; keep the last
statistics: {selection: false} # fit one fixed statistical model, without a search
