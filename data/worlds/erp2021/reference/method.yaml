# The method of Brouwer, Delogu, Venhuizen & Crocker (2021), as this project rebuilds it.
# Its values stand only beside a network that agrees with every key here. `world` is a digest of the
# world's files, without their comments.
world: "edda813b62589f2a"
settings:
  space: {kind: situations, units: 350}
  splits: [0]
  readings: first
  frequencies: null
networks:
  ri:
    family: retrieval_integration
    width: 120
    retrieval_width: 50
    word_vectors: coals
    dropout: 0
    logistic_output: false
    epochs: 2000
    batch_size: all
    loss: mse
    targets_at: every_word
    fraction: 1
