# This study uses the 2026 paper's world with negation, quantifiers and coordination.
world: frank2009_logic # a folder under data/worlds/
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 50} # passes through the training sentences
