# This study uses the 2026 paper's world with a fourth person.
study: four_persons # names the folders of the results
world: frank2009_four # a folder under data/worlds/
splits: all # use every way of holding sentences out that the world defines
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
seeds: 2 # train each network twice, from different random weights
training: {epochs: 30} # passes through the training sentences
statistics: {selection: false} # fit one fixed statistical model, without a search
