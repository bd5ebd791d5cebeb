# This study asks four readers about sentences whose structure is new to them. Its size and its claims
# were fixed before it ran. docs/questions.md says how its settings were chosen.
# The question heads the report.
question: Do networks that have learnt a language with quantifiers understand its new structures?
decided_by: # the claims from which the report computes its answer
  questions:
    Do the networks solve the control?:
      - The SRN solves the control
      - The GRU solves the control
      - RoPE solves the control
    Is deeper nesting harder than the control?:
      - The SRN is worse on Depth than on the control
      - The GRU is worse on Depth than on the control
      - RoPE is worse on Depth than on the control
    Is a new combination of operators harder than the control?:
      - The SRN is worse on Combination than on the control
      - The GRU is worse on Combination than on the control
      - RoPE is worse on Combination than on the control
    Is a word in a new role harder than the control?:
      - The SRN is worse on Role than on the control
      - The GRU is worse on Role than on the control
      - RoPE is worse on Role than on the control
    Do they beat the bag of words on deeper nesting?:
      - The SRN beats the bag of words on Depth
      - The GRU beats the bag of words on Depth
      - RoPE beats the bag of words on Depth
    Do they beat the bag of words on a new combination of operators?:
      - The SRN beats the bag of words on Combination
      - The GRU beats the bag of words on Combination
      - RoPE beats the bag of words on Combination
    Do they beat the bag of words on a word in a new role?:
      - The SRN beats the bag of words on Role
      - The GRU beats the bag of words on Role
      - RoPE beats the bag of words on Role
world: structure # a folder under data/worlds/
seed: 2030 # so that no model or space repeats one of the pilot, or of another study
seeds: 10 # models for each network, each in a space of its own
networks: # all have the same readout, and the other keys are those of workflow_config.yaml
  gru: {<<: &reader {readout: situations, readout_width: 32, dropout: 0}, peak_rate: 5e-3, patience: 1}
  srn: {<<: *reader, width: 256, peak_rate: 2e-3, epochs: 240}
  rope: {<<: *reader, layers: 3, peak_rate: 2e-3, patience: 2}
  bag: {<<: *reader, label: Bag of words, family: bag_of_words, patience: 1}
architectures: [srn, gru, rope, bag]
entities: [false] # learn truth conditions only
# The loss jumps now and then, so a few training sentences are set aside to choose the epoch.
training: {epochs: 80, validation: training_share, validation_share: 0.03}
claims: data/studies/claims/structure.yaml # the claims to judge
archive_every: 10 # keeps the archive small
