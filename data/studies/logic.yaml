# This study uses the 2026 paper's world with negation, quantifiers and coordination.
study: logic # names the folders of the results
world: frank2009_logic # a folder under data/worlds/
space: {kind: situations} # negation needs vectors of real situations, with values 0 and 1
splits: all # use every way of holding sentences out that the world defines
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 50} # passes through the training sentences
statistics: {selection: false} # fit one fixed statistical model, without a search
