# This is a small study of this world. Any setting that it omits comes from workflow_config.yaml.
world: template # a folder under data/worlds/
architectures: [gru, rope] # the networks to train
seeds: 2 # train each network twice, from different random weights
training: {epochs: 100, batch_size: 16} # passes through the data; sentences in each update
