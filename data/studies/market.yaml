# This study uses the world that docs/tutorial.md builds.
world: market # a folder under data/worlds/
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 60, batch_size: 32} # passes through the data; sentences in each update
