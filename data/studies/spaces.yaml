# Do the findings survive a change of competitive layer? Each seed has its own.
study: spaces
architectures: [gru, rope]
seeds: 5
spaces: 5
training: {epochs: 150}
statistics: {selection: false}
