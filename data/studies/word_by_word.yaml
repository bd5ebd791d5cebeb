# This is the base for a word-by-word study. Lay your own file over it, which gives at least `study`,
# `world` and `items`: situspace run --configfile data/studies/word_by_word.yaml mine.yaml
study: word_by_word # names the folders of the results
world: template # a folder under data/worlds/
sampling: {chains: 8} # independent runs of the sampler of situations
space: # how meanings become vectors; see docs/spaces.md
  kind: situations # each unit of a vector is one real situation
  witnesses: atoms # the vectors add no false entailments between atoms
  units: auto # as many as keep the stated probabilities, and those of the critical words
seeds: 8 # train eight models, from different random weights
spaces: 1000 # and give each its own choice of situations, however many seeds there are
architectures: [elman] # the simple recurrent network of Venhuizen et al. (2019)
networks:
  elman: {width: 100, peak_rate: 1e-2, warmup_epochs: 20, patience: 50}
entities: [false] # learn truth conditions only
splits: [0] # hold no sentences out
training:
  targets_at: every_word # teach the sentence's meaning after every word
  loss: cross_entropy # unlike the squared error, it does not stall on targets that are mostly 0
  batch_size: 4 # sentences in each update of the weights
  epochs: 1000 # passes through the training sentences
  validation: last_epoch # keep the last epoch, also if you hold sentences out
