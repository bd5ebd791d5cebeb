# This study trains the 2026 paper's networks on vectors that make a sentence true or false.
# docs/questions.md has the rules that decide its claims.
extends: paper # the 2026 paper's method, apart from what follows
# The question heads the report.
question: Do the paper's findings survive when the competitive layer gives way to real situations?
decided_by: # the claims from which the report computes its answer
  questions:
    Do recurrent networks still beat attention?:
      - In chosen situations, recurrent networks beat attention on Basic
      - In chosen situations, recurrent networks beat attention on Complex
    Do gates still help?:
      - In chosen situations, gated networks beat the SRN on Basic
      - In chosen situations, gated networks beat the SRN on Complex
    Do modifiers still lower the score?: In chosen situations, two modifiers lower the Sentence score
    Do the tests keep their order of difficulty?:
      - In chosen situations, Word is easier than Sentence, without modifiers
      - In chosen situations, Sentence is easier than Complex, without modifiers
      - In chosen situations, Complex is easier than Basic, without modifiers
space: {kind: situations, units: 150} # a vector has a truth value for each of 150 real situations
spaces: 5 # each of the five seeds gets its own choice of situations
architectures: [srn, gru, lstm, abspe, rope, gru_ce, rope_ce] # _ce means cross-entropy loss
entities: [false] # learn truth conditions only
training: {validation: last_epoch} # keep the last epoch, whatever its test score
statistics: {method: replicates, selection: false} # compare networks over seeds, without a search
