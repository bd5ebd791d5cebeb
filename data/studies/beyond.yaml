# Selection on the test set, a tuned rate for wide attention, one gate, and dual attention.
study: beyond
networks:
  gru_share: &gru
    label: GRU share
    family: gru
    width: 90
    peak_rate: 7e-3
    validation: training_share
  gru_last: {<<: *gru, label: GRU last, validation: last_epoch}
  rope_h80_tuned:
    label: RoPE H80 tuned
    family: attention
    positions: rotary
    width: 80
    layers: 2
    peak_rate: [5e-4, 1e-3, 2e-3]
    warmup_epochs: 2
    patience: 4
architectures: [gru, gru_share, gru_last, mgu, rope, dual, rope_h80, rope_h80_tuned]
entities: [true]
splits: [1]
seeds: 10
training: {epochs: 100}
statistics: {selection: false}
