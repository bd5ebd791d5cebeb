# The claims of the study `gating`, all about networks with entities. docs/questions.md gives the
# decision rule. `paper` is the same contrast in the authors' published scores.

Gated networks beat the SRN on Basic, with entities:
  response: advantage
  needs: &size {seeds: 30, splits: 2, epochs: 750}
  paper: 0.041
  where: &basic {group: basic_event, entities: true}
  plus: {architecture: &gated [gru, lstm]}
  minus: {architecture: srn}
  above: 0
Gated networks beat attention on Basic, with entities:
  response: advantage
  needs: *size
  paper: 0.085
  where: *basic
  plus: {architecture: *gated}
  minus: {architecture: &attention [abspe, rope]}
  above: 0
The SRN is level with attention on Basic, with entities:
  response: advantage
  needs: *size
  paper: 0.044
  where: *basic
  plus: {architecture: srn}
  minus: {architecture: *attention}
  above: -0.05
  below: 0.05
The GRU is level with the LSTM on Basic, with entities:
  response: advantage
  needs: *size
  paper: 0.004
  where: *basic
  plus: {architecture: gru}
  minus: {architecture: lstm}
  above: -0.05
  below: 0.05
Recurrent networks beat attention on Sentence, with entities:
  response: advantage
  needs: *size
  paper: 0.032
  where: {group: sentence, entities: true}
  plus: {architecture: &recurrent [srn, gru, lstm]}
  minus: {architecture: *attention}
  above: 0
Recurrent networks beat attention on Complex, with entities:
  response: advantage
  needs: *size
  paper: 0.202
  where: {group: complex_event, entities: true}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
