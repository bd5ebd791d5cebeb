# The model of Venhuizen, Crocker & Brouwer (2019), twenty times over.
study: dss2019
question: >-
  Which of the effects in Venhuizen, Crocker & Brouwer (2019) does any such network show,
  and which belong to the one space and network of that paper?
world: dss2019
items: data/worlds/dss2019/items.csv
sampling: {chains: 8}
space: {kind: situations, witnesses: atoms, units: 150}
spaces: 20
seeds: 20
networks:
  elman: {width: 100, peak_rate: 1e-2, warmup_epochs: 20, patience: 50}
architectures: [elman]
entities: [false]
splits: [0]
training: {epochs: 2000, batch_size: all, targets_at: every_word, zero_error_radius: 0.05}
