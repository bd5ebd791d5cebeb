# Selection on the test set, a tuned rate for wide attention, one gate, and dual attention.
study: beyond
question: Do selection on the test set, a tuned rate, one gate or dual attention change the picture?
architectures: [gru, gru_share, gru_last, mgu, rope, dual, rope_h80, rope_h80_tuned]
entities: [true]
training: {epochs: 300}
statistics: {selection: false}
