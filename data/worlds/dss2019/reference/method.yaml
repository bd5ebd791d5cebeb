# The method of Venhuizen, Crocker & Brouwer (2019), as this project rebuilds it.
# Its values stand only beside a network that agrees with every key here. `world` is a digest of the
# world's files, without their comments.
world: "644a52dc9e848987"
settings:
  space: {kind: situations, units: 150}
  splits: [0]
  readings: first
  frequencies: null
networks:
  elman:
    family: elman
    width: 100
    parameters: null
    layers: 1
    dropout: 0
    epochs: 2000
    zero_error_radius: 0.05
    batch_size: all
    loss: mse
    targets_at: every_word
    fraction: 1
