# This is the base for a word-by-word study. Your own study says `extends: word_by_word`, and gives at
# least `world` and `items`.
world: template # a folder under data/worlds/
space: {witnesses: atoms} # the vectors add no false entailments between atoms
seeds: 8 # train eight models, from different random weights
architectures: [elman] # the simple recurrent network of Venhuizen et al. (2019)
networks:
  elman: {width: 100, peak_rate: 1e-2, warmup_epochs: 20, patience: 50}
entities: [false] # learn truth conditions only
splits: [0] # hold no sentences out
training:
  targets_at: every_word # teach the sentence's meaning after every word
  batch_size: 4 # sentences in each update of the weights
  epochs: 1000 # passes through the training sentences
