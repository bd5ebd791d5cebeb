study: erp2021
world: erp2021
items: data/worlds/erp2021/items.csv
sampling: {chains: 8}
space: {kind: situations, witnesses: sentences, units: 350}
spaces: 20
seeds: 20
networks:
  ri: {family: retrieval_integration, peak_rate: 1e-3, warmup_epochs: 20, patience: 50}
architectures: [ri]
entities: [false]
splits: [0]
training: {epochs: 2000, batch_size: all, targets_at: every_word, zero_error_radius: 0.05}
