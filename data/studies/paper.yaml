# This is the study of Brasoveanu & Dotlačil (2026), with its 140 models. It runs when a command names
# no study and no world. Another study takes its method with `extends: paper`, and its report then
# says what these choices cost.
sampling: {exact: false} # draw situations by Markov chains
space: {kind: competitive, units: 150} # each unit blends situations, so truth is a matter of degree
spaces: 1 # all seeds share one space
training:
  loss: mse # the mean squared error
  targets_at: last_word # teach the meaning only at the end of a sentence
  validation: held_out # keep the epoch that scores best on the test sentences
statistics: {method: paper, selection: true} # search for the effects, and use Tukey's test
