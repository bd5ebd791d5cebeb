# The claims of the study `readouts_fixed`, which are those of `readouts` on the paper's own tests.

# How much of the difficulty lies in the readout.
Reading situations helps the SRN on Basic:
  response: mcc
  needs: &size {seeds: 5, splits: 2, epochs: 60}
  where: {group: basic_event}
  plus: {architecture: srn_reader}
  minus: {architecture: srn}
  above: 0
Reading situations helps the GRU on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader}
  minus: {architecture: gru}
  above: 0
Reading situations helps RoPE on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: rope_reader}
  minus: {architecture: rope}
  above: 0
Reading situations helps the bag of words on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: bag_reader}
  minus: {architecture: bag}
  above: 0
Reading situations gets more of the GRU's sentences all right on Basic:
  response: all_right
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader}
  minus: {architecture: gru}
  above: 0
Reading situations helps the three encoders on Sentence:
  response: mcc
  needs: *size
  where: {group: sentence}
  plus: {architecture: [srn_reader, gru_reader, rope_reader]}
  minus: {architecture: [srn, gru, rope]}
  above: 0
Reading situations helps the three encoders on Complex:
  response: mcc
  needs: *size
  where: {group: complex_event}
  plus: {architecture: [srn_reader, gru_reader, rope_reader]}
  minus: {architecture: [srn, gru, rope]}
  above: 0
The GRU reader has little gap on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader, phase: train}
  minus: {architecture: gru_reader, phase: test}
  above: -0.05
  below: 0.05

# Whether the ranking of the encoders depends on the readout.
With units, RoPE beats the GRU on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: rope}
  minus: {architecture: gru}
  above: 0
With situations, the GRU beats RoPE on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader}
  minus: {architecture: rope_reader}
  above: 0
Reading situations helps the GRU more than RoPE on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: [{architecture: gru_reader}, {architecture: rope}]
  minus: [{architecture: gru}, {architecture: rope_reader}]
  above: 0
With situations, the GRU beats the SRN on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader}
  minus: {architecture: srn_reader}
  above: 0
With situations, the GRU beats the bag of words on Basic:
  response: mcc
  needs: *size
  where: {group: basic_event}
  plus: {architecture: gru_reader}
  minus: {architecture: bag_reader}
  above: 0
