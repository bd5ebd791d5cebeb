# This study uses the 2026 paper's world with a fourth person.
world: frank2009_four # a folder under data/worlds/
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 30} # passes through the training sentences
