# The tutorial's world.
study: market
world: market
splits: all
architectures: [gru, rope]
entities: [false]
seeds: 2
training: {epochs: 60, batch_size: 32}
statistics: {selection: false}
