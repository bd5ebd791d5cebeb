# The real pipeline on the full world and language, with fewer models and epochs.
study: quick
architectures: [srn, gru, rope]
seeds: 2
training: {epochs: 50}
statistics: {selection: false}
