# This is a small study of this world. Any setting that it omits comes from workflow_config.yaml.
study: template # names the folders of the results
world: template # a folder under data/worlds/
splits: all # use every way of holding sentences out that the world defines
architectures: [gru, rope] # the networks to train
seeds: 2 # train each network twice, from different random weights
sampling: {chains: 4} # independent runs of the sampler of situations
training: {epochs: 100, batch_size: 16} # passes through the data; sentences in each update
statistics: {selection: false} # fit one fixed statistical model, without a search
