# As exact.yaml, in spaces without false entailments.
study: exact_wide
question: Do the false entailments of a small space matter?
space: {kind: situations, units: 512, witnesses: sentences}
spaces: 5
architectures: [gru, rope]
entities: [false]
training: {validation: last_epoch}
statistics: {selection: false}
