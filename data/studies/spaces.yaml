# Do the findings survive a change of competitive layer? Each seed has its own.
study: spaces
question: Does the benefit of entities survive a change of competitive layer?
architectures: [gru, rope]
splits: [1]
seeds: 10
spaces: 10
training: {epochs: 300}
statistics: {selection: false}
