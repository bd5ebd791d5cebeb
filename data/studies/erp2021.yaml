# This study trains the model of Brouwer, Delogu, Venhuizen & Crocker (2021) twenty times, with each
# of six settings. They and the claims were fixed before it ran, as docs/questions.md says.
question: >- # heads the report
  Does a retrieval–integration network show the N400 and P600 effects of Brouwer et al. (2021), and
  how far does that depend on settings which the paper does not give?
decided_by: # the network and the claims from which the report computes its answer
  network: ri
  questions:
    Does it show the P600 effects?:
      - A related word has a P600 effect
      - An unrelated word has a P600 effect
      - The P600 is larger for an unrelated word than for a related one
    Does the paper's central claim about the N400 hold?: A related word has little or no N400 effect
world: erp2021 # a folder under data/worlds/
seed: 2021 # so that no model repeats one of the pilot
items: data/worlds/erp2021/items.csv # the sentences to measure word by word
human:
  file: data/worlds/erp2021/people.csv # means for each condition
  responses:
    - N400 (µV)
    - P600 midline (µV)
    - P600 occipital (µV)
    - N400 estimate (µV)
    - P600 estimate (µV)
    - reading time (ms)
    - next word (ms)
  source: >-
    Delogu, Brouwer & Crocker (2019) for the EEG, and Brouwer et al. (2021) for the reading times.
    The two estimates are differences from the baseline, by a regression that separates the N400
    from the P600, and were read off the 2021 paper's Figure 6. A larger N400 is more negative.
sampling: {exact: false, chains: 8} # draw situations by eight Markov chains
# A vector has a truth value for each of 350 situations, and every sentence is true in some.
space: {kind: situations, witnesses: sentences, units: 350}
spaces: 20 # each seed gets its own choice of situations
seeds: 20 # twenty models of each network, from different random weights
networks:
  # These settings came nearest to the fit that the paper prints.
  ri: &ri
    label: Chosen
    family: retrieval_integration
    initial_range: 0.1
    zero_error_radius: 0.1
    peak_rate: 5e-3
  wider: {<<: *ri, label: Range 0.15, initial_range: 0.15, follow_up: true}
  closer: {<<: *ri, label: Radius 0.05, zero_error_radius: 0.05, follow_up: true}
  slower: {<<: *ri, label: Rate 0.001, peak_rate: 1e-3, follow_up: true}
  # These came second nearest.
  second:
    <<: *ri
    label: All three
    initial_range: 0.15
    zero_error_radius: 0.05
    peak_rate: 1e-3
    follow_up: true
  copied: {<<: *ri, label: Copied context, context_gradient: false, follow_up: true}
architectures: [ri, wider, closer, slower, second, copied] # the networks to train
entities: [false] # learn truth conditions only
splits: [0] # hold no sentences out
# Each stage has this many epochs. Update once in each, and teach the meaning after every word.
training: {epochs: 2000, batch_size: all, targets_at: every_word, loss: mse}
archive_every: 100 # keeps the archive small
