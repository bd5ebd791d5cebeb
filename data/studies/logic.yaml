# The paper's world with negation, quantifiers and coordination.
study: logic
world: frank2009_logic
space: {kind: situations} # negation needs binary vectors
splits: all
architectures: [gru, rope]
entities: [false]
seeds: 2
training: {epochs: 50}
statistics: {selection: false}
