# The paper's networks and loss, in spaces of chosen situations. docs/questions.md has the rules.
study: exact
question: Do the paper's findings survive when the competitive layer gives way to real situations?
space: {kind: situations, units: 150}
spaces: 5
architectures: [srn, gru, lstm, abspe, rope, gru_ce, rope_ce]
entities: [false]
training: {validation: last_epoch}
statistics: {selection: false}
