# This is a short version of the 2026 paper's study, with fewer models and less training.
study: quick # names the folders of the results
# The question heads the report.
question: Can neural networks learn truth conditions? This is a first, short look.
architectures: [srn, gru, rope] # the networks to train
seeds: 2 # train each network twice, from different random weights
training: {epochs: 50} # passes through the training sentences
statistics: {selection: false} # fit one fixed statistical model, without a search
