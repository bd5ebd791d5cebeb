# The claims of the study `readouts`. docs/questions.md gives the decision rule. Both readouts are
# scored in the 150 situations of the space. Atoms corresponds to the paper's Basic test, and Roles
# to its Sentence test.

# How much of the difficulty lies in the readout.
Reading situations helps the SRN on Atoms:
  response: mcc
  needs: &size {seeds: 20, epochs: 60}
  where: {group: atoms}
  plus: {architecture: srn_reader}
  minus: {architecture: srn}
  above: 0
Reading situations helps the GRU on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader}
  minus: {architecture: gru}
  above: 0
Reading situations helps RoPE on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: rope_reader}
  minus: {architecture: rope}
  above: 0
Reading situations helps the bag of words on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: bag_reader}
  minus: {architecture: bag}
  above: 0
Reading situations gets more of the GRU's sentences all right on Atoms:
  response: all_right
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader}
  minus: {architecture: gru}
  above: 0
Reading situations helps the three encoders on Roles:
  response: mcc
  needs: *size
  where: {group: roles}
  plus: {architecture: [srn_reader, gru_reader, rope_reader]}
  minus: {architecture: [srn, gru, rope]}
  above: 0
The GRU reader has little gap on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader, phase: train}
  minus: {architecture: gru_reader, phase: test}
  above: -0.05
  below: 0.05

# Whether the ranking of the encoders depends on the readout.
With units, RoPE beats the GRU on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: rope}
  minus: {architecture: gru}
  above: 0
With situations, the GRU beats RoPE on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader}
  minus: {architecture: rope_reader}
  above: 0
Reading situations helps the GRU more than RoPE on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: [{architecture: gru_reader}, {architecture: rope}]
  minus: [{architecture: gru}, {architecture: rope_reader}]
  above: 0
With situations, the GRU beats the SRN on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader}
  minus: {architecture: srn_reader}
  above: 0
With situations, the GRU beats the bag of words on Atoms:
  response: mcc
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru_reader}
  minus: {architecture: bag_reader}
  above: 0
