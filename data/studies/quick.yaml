# The real pipeline on the full world and language, with fewer models and epochs.
study: quick
question: Can neural networks learn truth conditions? This is a first, short look.
architectures: [srn, gru, rope]
seeds: 2
training: {epochs: 50}
statistics: {selection: false}
