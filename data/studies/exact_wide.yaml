# This study repeats part of exact.yaml, with longer vectors.
study: exact_wide # names the folders of the results
question: Do the false entailments of a small space matter? # heads the report
# 512 real situations, chosen so that no scored sentence has a false entailment.
space: {kind: situations, units: 512, witnesses: sentences}
spaces: 5 # each of the five seeds gets its own choice of situations
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
training: {validation: last_epoch} # keep the last epoch, whatever its test score
statistics: {selection: false} # fit one fixed statistical model, without a search
