# These are the default settings. A study is a small file that changes some of them (see
# data/studies/). Its mappings are merged with these, and any other value replaces the default.
# docs/glossary.md explains the terms. "The paper" is Brasoveanu & Dotlačil (2026).
#
# A study's file may have two more keys:
#   extends: paper    starts from another study, given by its name under data/studies/ or its path
#   study: mine       names the folders data/runs/<study>/ and reports/<study>/ in place of the file

question: null # what the study asks, for the top of its report
# The network and the claims that answer it; see docs/questions.md. For example:
# {network: gru, questions: {"Do entities help?": [Entity vectors help on Word]}}
decided_by: null
world: frank2009 # a name under data/worlds/, or a path
seed: 0 # all random choices are derived from this number

sampling: # how situations are drawn from the world
  # With the method auto, a world whose situations can be listed is drawn from their exact
  # probabilities. Any other is sampled by Markov chains, and the run stops if they have not mixed.
  exact: true
  chains: 20 # independent runs of the sampler
  steps: 60000 # the length of each chain
  burn_in: 10000 # steps to discard at the start of each chain
  thin: 4 # keep every fourth step
  # With the method pool, each step keeps a number of atoms in this range, and redraws the others.
  # The paper's [29, 29] explores the situations too slowly.
  fixed_atoms: [0, 29]
  method: auto # pool lists every situation, blocks does not, and auto uses pool if it can
  pool_limit: 1000000 # the most situations that pool will list
  source: null # a file of situations to use instead of sampling; see docs/spaces.md
  names: {} # translates that file's names into the world's: {play: [play_game, play_toy]}

space: # how meanings become vectors; see docs/spaces.md
  # With `situations`, each unit is one real situation. With `competitive`, it blends several.
  kind: situations
  witnesses: none # with `kind: situations`, `atoms` or `sentences` prevents their false entailments
  units: auto # the length of a vector; `auto` takes 150, or as many situations as are needed
  # Whether chosen situations keep the probabilities of the items' critical words. By default they do
  # if `units` is auto, or if the world states probabilities.
  match_items: null
  samples: 25000 # how many sampled situations the competitive layer learns from
  epochs: 30 # passes through those situations
  source: null # a file of vectors to use instead, such as a matrix from dispace
  names: {} # translates that file's names into the world's
spaces: each # a space for each seed, or a number of them; then seed n uses space n mod spaces

# A study chooses among these networks. docs/networks.md explains every key, and shows
# how to add your own. `readout: situations` makes any of them a reader; see docs/readers.md.
# `&gru` labels an entry, and `<<: *gru` copies its keys into another.
networks:
  srn: {label: SRN, family: srn, width: 178, peak_rate: 1e-2, warmup_epochs: 1, patience: 2}
  gru: &gru {label: GRU, family: gru, width: 90, peak_rate: 7e-3, warmup_epochs: 1, patience: 2}
  lstm: {label: LSTM, family: lstm, width: 80, peak_rate: 7e-3, warmup_epochs: 1, patience: 2}
  abspe: &attention
    label: AbsPE
    family: attention
    positions: absolute
    width: 48
    layers: 2
    heads: 4
    peak_rate: 5e-3
    warmup_epochs: 2
    patience: 4
  rope: {<<: *attention, label: RoPE, positions: rotary}
  # The wider transformers of the paper's second experiment.
  abspe_h80: {<<: *attention, label: AbsPE H80, width: 80, follow_up: true}
  rope_h80: {<<: *attention, label: RoPE H80, positions: rotary, width: 80, follow_up: true}
  # Two networks that the paper proposes as future work.
  mgu: {label: MGU, family: mgu, parameters: 66000, peak_rate: 7e-3, warmup_epochs: 1, patience: 2}
  dual: {<<: *attention, label: Dual, family: dual, positions: rotary, feed_forward: 176}
  # The network of Venhuizen, Crocker & Brouwer (2019).
  elman: {label: Elman, family: elman, width: 100, dropout: 0, peak_rate: 1e-2}
  # Variants for data/studies/exact.yaml.
  gru_ce: {<<: *gru, label: GRU CE, loss: cross_entropy, follow_up: true}
  rope_ce: {<<: *attention, label: RoPE CE, positions: rotary, loss: cross_entropy, follow_up: true}
  # Variants for data/studies/beyond.yaml.
  gru_share: {<<: *gru, label: GRU share, validation: training_share}
  gru_last: {<<: *gru, label: GRU last, validation: last_epoch}
  rope_h80_tuned:
    <<: *attention
    label: RoPE H80 tuned
    positions: rotary
    width: 80
    peak_rate: [1e-3, 2e-3, 4e-3, 8e-3, 1.6e-2]

architectures: [srn, gru, lstm, abspe, rope, abspe_h80, rope_h80] # the networks to train
entities: [false, true] # train without and with a vector of who and what a sentence is about
entity_targets: roles # build that vector from `roles`, as the authors do, or from `atoms`
objectives: [] # further kinds of target to train on, such as [atoms]
# Which of the world's ways of holding sentences out to use, as in [1, 2]. Split 0 holds none out, and
# `drawn` gives every seed a random split of its own.
splits: all
seeds: 5 # how often each network is trained, from different random weights
readings: first # or `each`, which trains an ambiguous sentence on all its readings
frequencies: null # a CSV with the columns sentence and frequency
items: null # a CSV of sentences to measure word by word; see docs/word_by_word.md
# People's responses to the items; see docs/people.md. For example:
# {file: trials.csv, subject: Subject, responses: [rt]}
human: null
claims: null # a YAML file of claims to judge in place of the world's; see docs/questions.md

training: # a network can override any of these keys, except jobs_per_gpu
  epochs: 750 # passes through the training sentences
  batch_size: 64 # sentences in each update of the weights, or `all`
  loss: cross_entropy # or mse, the mean squared error, which stalls on targets that are mostly 0
  # every_word teaches the meaning after each word. A study that has `items` and holds nothing out
  # takes that by default.
  targets_at: last_word
  zero_error_radius: 0 # an output this close to its target counts as right
  fraction: 1 # the share of the training sentences to use, for learning curves
  engine: auto # compiled (C++), torch, or auto, which uses compiled where it can
  device: cpu # or cuda, with the torch engine
  jobs_per_gpu: 4 # the most training jobs that a local run puts on the GPU
  minimum_rate: 1e-4 # the lowest learning rate
  weight_decay: 1e-5 # how strongly weights are pulled towards 0
  clip_norm: 3.0 # longer gradients are scaled down to this length
  # This chooses the epoch whose weights are kept. training_share takes the best on training
  # sentences that are set aside. held_out takes the best on the test sentences, as the paper does,
  # which flatters the scores.
  validation: last_epoch
  validation_share: 0.1 # the share that training_share sets aside
  save_seconds: 5 # how often to save the state from which an interrupted job resumes

statistics: # the mixed-effects models; see docs/method.md
  # With replicates, networks are compared over independent seeds and spaces. With paper, they are
  # compared by Tukey's test, which assumes that their variances are equal.
  method: replicates
  selection: false # true searches for the model's effects, as the paper does
  correlate_slopes: false # true also tests for correlated random slopes
  alpha: 0.05 # the significance level
  # Formulas to use instead of selection: {test: {word: "arch + entity + (1|sentence)"}}
  formulas: {}

release: null # a clone of the authors' repository, whose vectors and trained networks are then used
from_release: all # or `vectors`, to train new models on the authors' vectors
archive: null # stored results to start from; only the models that they lack are trained
archive_every: 1 # the target `archive` keeps the history of every nth epoch, and of the best
retrain: false # true retrains every model whose training code differs from the present code
