# The method of Brasoveanu & Dotlačil (2026). Its values stand only beside a network that agrees with
# every key here. `world` is a digest of the world's three files, without their comments.
world: "8aaa896ccd9c2a79"
settings:
  sampling: {source: null}
  space: {kind: competitive, units: 150, samples: 25000, epochs: 30, source: null}
  spaces: 1
  splits: [1, 2]
  entity_targets: roles
  readings: first
  frequencies: null
networks:
  srn: &srn
    label: SRN
    family: srn
    width: 178
    parameters: null
    layers: 1
    dropout: 0.01
    peak_rate: [0.01]
    warmup_epochs: 1
    patience: 2
    minimum_rate: 0.0001
    epochs: 750
    batch_size: 64
    weight_decay: 0.00001
    clip_norm: 3
    validation: held_out
    loss: mse
    targets_at: last_word
    zero_error_radius: 0
    fraction: 1
  gru: {<<: *srn, label: GRU, family: gru, width: 90, peak_rate: [0.007]}
  lstm: {<<: *srn, label: LSTM, family: lstm, width: 80, peak_rate: [0.007]}
  abspe: &abspe
    <<: *srn
    label: AbsPE
    family: attention
    positions: absolute
    width: 48
    layers: 2
    heads: 4
    feed_forward: null
    causal: false
    peak_rate: [0.005]
    warmup_epochs: 2
    patience: 4
  rope: {<<: *abspe, label: RoPE, positions: rotary}
  abspe_h80: {<<: *abspe, label: AbsPE H80, width: 80}
  rope_h80: {<<: *abspe, label: RoPE H80, positions: rotary, width: 80}
