# This study uses the world that docs/tutorial.md builds.
study: market # names the folders of the results
world: market # a folder under data/worlds/
splits: all # use every way of holding sentences out that the world defines
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 60, batch_size: 32} # passes through the data; sentences in each update
statistics: {selection: false} # fit one fixed statistical model, without a search
