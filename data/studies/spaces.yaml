# This study tests whether a finding depends on the particular vectors that represent meanings.
extends: paper # the 2026 paper's method, apart from what follows
# The question heads the report.
question: Does the benefit of entities survive a change of competitive layer?
decided_by: # the claims from which the report computes its answer
  questions:
    Do entities still help, on average over the networks?:
      - Across spaces, entity vectors help on Basic
      - Across spaces, entity vectors help on Word
architectures: [gru, rope] # the networks to train
splits: [1] # use only the first way of holding sentences out
seeds: 10 # train each network ten times, from different random weights
spaces: 10 # each seed gets its own vectors
training: {epochs: 300} # passes through the training sentences
statistics: {selection: false} # fit one fixed statistical model, without a search
