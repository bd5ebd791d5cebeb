# Do the findings survive a change of competitive layer? Each seed has its own.
study: spaces
architectures: [gru, rope]
splits: [1]
seeds: 5
spaces: 5
training: {epochs: 100}
statistics: {selection: false}
