# The paper's world with a fourth person.
study: four_persons
world: frank2009_four
splits: all
architectures: [gru, rope]
entities: [false]
seeds: 2
training: {epochs: 30}
statistics: {selection: false}
