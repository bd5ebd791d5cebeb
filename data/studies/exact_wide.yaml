# This study repeats part of exact.yaml, with longer vectors.
extends: paper # the 2026 paper's method, apart from what follows
question: Do the false entailments of a small space matter? # heads the report
# 512 real situations, chosen so that no scored sentence has a false entailment.
space: {kind: situations, units: 512, witnesses: sentences}
spaces: 5 # each of the five seeds gets its own choice of situations
architectures: [gru, rope] # the networks to train
entities: [false] # learn truth conditions only
training: {validation: last_epoch} # keep the last epoch, whatever its test score
statistics: {method: replicates, selection: false} # compare networks over seeds, without a search
