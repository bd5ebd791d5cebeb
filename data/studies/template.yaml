# A small study of this world. Whatever is not set here comes from workflow_config.yaml.
study: template
world: template
splits: all
architectures: [gru, rope]
seeds: 2
sampling: {chains: 4}
training: {epochs: 100, batch_size: 16}
statistics: {selection: false}
