# The paper's study. Another study is a small file laid over this one (see data/studies/):
# mappings merge, and anything else is replaced.

study: paper # names data/runs/<study>/ and reports/<study>/
question: null # what the study asks, for the top of its report
world: frank2009 # a name under data/worlds/, or a path
seed: 0 # every stage derives its own stream from this

sampling:
  chains: 20
  steps: 60000 # of each chain
  burn_in: 10000
  thin: 4 # keep every fourth step
  fixed_atoms: [0, 29] # a pool step keeps this many atoms; the published [29, 29] mixes badly
  method: auto # pool, blocks, or auto: pool if the situations can be enumerated
  pool_limit: 1000000 # the most situations to enumerate
  source: null # a dfs-tools matrix to use as the samples
  names: {} # its names, with the world's: {play: [play_game, play_toy]}

space:
  kind: competitive # the paper's fuzzy layer; or situations: each unit is one real situation
  witnesses: none # of chosen situations: atoms or sentences then have no false entailments
  units: 150 # the length of a situation vector
  samples: 25000 # drawn from the samples to train the competitive layer
  epochs: 30 # of that training
  source: null # a dispace matrix to use as the vectors
  names: {} # its names, with the world's
spaces: 1 # how many; the models of seed n use number n mod spaces

# The catalogue. docs/networks.md lists every key, and shows how to add a module of your own.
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
  # The paper's second experiment. Tables 1, 2, 11 and 16 leave follow-ups out.
  abspe_h80: {<<: *attention, label: AbsPE H80, width: 80, follow_up: true}
  rope_h80: {<<: *attention, label: RoPE H80, positions: rotary, width: 80, follow_up: true}
  # The paper's future work.
  mgu: {label: MGU, family: mgu, parameters: 66000, peak_rate: 7e-3, warmup_epochs: 1, patience: 2}
  dual: {<<: *attention, label: Dual, family: dual, positions: rotary, feed_forward: 176}
  # Venhuizen, Crocker & Brouwer (2019).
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

architectures: [srn, gru, lstm, abspe, rope, abspe_h80, rope_h80] # picked from the catalogue
entities: [false, true] # whether the targets include entity vectors
entity_targets: roles # how those are composed: roles, as the authors do, or atoms
objectives: [] # further things to teach, such as atoms beside roles
splits: [1, 2] # or `all`: every split of the world. Split 0 holds nothing out
seeds: 5 # models in each cell, numbered from 0
frequencies: null # a CSV with the columns sentence and frequency
items: null # a CSV of sentences to measure word by word; see docs/word_by_word.md

training: # each key but jobs_per_gpu can also be set for one network
  epochs: 750
  batch_size: 64 # or `all`: one step an epoch
  loss: mse # or cross_entropy
  targets_at: last_word # or every_word, which makes attention causal
  zero_error_radius: 0 # an output this close to its target counts as right
  fraction: 1 # of the training sentences; networks that differ in it give a learning curve
  engine: auto # compiled, torch, or auto: compiled wherever it applies
  device: cpu # or cuda, with the torch engine
  jobs_per_gpu: 4 # the most training jobs that a local run puts on the GPU
  minimum_rate: 1e-4
  weight_decay: 1e-5
  clip_norm: 3.0
  # What chooses the epoch to keep: held_out (the paper's way, which selects on the test set),
  # training_share or last_epoch.
  validation: held_out
  validation_share: 0.1 # of the training sentences, set aside for training_share
  save_seconds: 5 # between saves of the state to resume from

statistics:
  selection: true # choose effects as the paper does; false fits the base model
  correlate_slopes: false # true also tests for correlated slopes; see docs/method.md
  alpha: 0.05
  formulas: {} # pins, by phase and group: {test: {word: "arch + entity + (1|sentence)"}}

release: null # a clone of the authors' repository: use its vectors and checkpoints
from_release: all # or vectors: train our own models in the authors' space
archive: null # an archive to start from: only the models that it lacks are trained
retrain: false # true trains again the models that other code than the present trained
