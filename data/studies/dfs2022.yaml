# The model of Venhuizen, Hendriks, Crocker & Brouwer (2022), twenty times over.
study: dfs2022
question: >-
  Which of the effects in Venhuizen, Hendriks, Crocker & Brouwer (2022) does any such network show,
  and which belong to the one space and network of that paper?
world: dfs2022
items: data/worlds/dfs2022/items.csv
sampling: {chains: 8}
space: {kind: situations, witnesses: atoms, units: 150}
spaces: 20
seeds: 20
networks:
  elman: {width: 120, peak_rate: 1e-2, warmup_epochs: 20, patience: 50}
architectures: [elman]
entities: [false]
splits: [0]
training: {epochs: 10000, batch_size: all, targets_at: every_word, zero_error_radius: 0.05}
