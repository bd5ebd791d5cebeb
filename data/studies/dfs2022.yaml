# This study trains the model of Venhuizen, Hendriks, Crocker & Brouwer (2022) twenty times.
question: >- # heads the report
  Which of the effects in Venhuizen, Hendriks, Crocker & Brouwer (2022) does any such network show,
  and which belong to the one space and network of that paper?
world: dfs2022 # a folder under data/worlds/
items: data/worlds/dfs2022/items.csv # the sentences to measure word by word
sampling: {exact: false, chains: 8} # draw situations by eight Markov chains
# A vector has a truth value for each of 150 real situations, which are chosen so that they add no
# false entailments between atoms.
space: {kind: situations, witnesses: atoms, units: 150}
spaces: 20 # each model gets its own choice of situations
seeds: 20 # twenty models, from different random weights
networks:
  # The number of hidden units, and the schedule of the learning rate.
  elman: {width: 120, peak_rate: 1e-2, warmup_epochs: 20, patience: 50}
architectures: [elman] # the networks to train
entities: [false] # learn truth conditions only
splits: [0] # hold no sentences out
# Update the weights once in each pass through the sentences, teach the meaning after every word,
# and count an output within 0.05 of its target as correct.
training:
  {epochs: 10000, batch_size: all, targets_at: every_word, loss: mse, zero_error_radius: 0.05}
