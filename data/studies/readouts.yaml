# This study crosses four encoders with both readouts, on splits that nobody chose. Its size and its
# claims were fixed before it ran. docs/questions.md says how its settings were chosen.
# The question heads the report.
question: How much of the difficulty lies in the readout, and does the encoders' ranking depend on it?
decided_by: # the claims from which the report computes its answer
  questions:
    Does reading the situation help with new facts?:
      - Reading situations helps the SRN on Atoms
      - Reading situations helps the GRU on Atoms
      - Reading situations helps RoPE on Atoms
    Does it help with words in new roles?: Reading situations helps the three encoders on Roles
    Does it remove the GRU's difficulty with new facts?: The GRU reader has little gap on Atoms
    Does it reverse the ranking of the GRU and RoPE?:
      - With units, RoPE beats the GRU on Atoms
      - With situations, the GRU beats RoPE on Atoms
seed: 2028 # so that no model or space repeats one of the pilot, or of another study
space: {kind: situations, units: 150} # a vector has a truth value for each of 150 real situations
seeds: 20 # models for each network, each in a space of its own
splits: drawn # and with its own held-out sentences, as the world's tests.yaml describes them
networks: # each reader differs from the network of its name in the readout alone
  bag: &bag {label: Bag of words, family: bag_of_words}
  srn: &srn {label: SRN, family: srn, width: 178, peak_rate: 1e-2}
  gru: &gru {label: GRU, family: gru, width: 90, peak_rate: 7e-3}
  rope: &rope
    label: RoPE
    family: attention
    positions: rotary
    width: 48
    layers: 2
    warmup_epochs: 2
    patience: 4
  bag_reader: {<<: *bag, label: Bag reader, readout: situations}
  srn_reader: {<<: *srn, label: SRN reader, readout: situations}
  gru_reader: {<<: *gru, label: GRU reader, readout: situations}
  rope_reader: {<<: *rope, label: RoPE reader, readout: situations}
architectures: [srn, gru, rope, bag, srn_reader, gru_reader, rope_reader, bag_reader]
entities: [false] # learn truth conditions only
training: {epochs: 60} # the same for both readouts
claims: data/studies/claims/readouts.yaml # the claims to judge
archive_every: 10 # keeps the archive small
