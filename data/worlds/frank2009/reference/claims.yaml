# The paper's claims as contrasts of mean scores; docs/questions.md gives the decision rule.
# A claim says that `plus` − `minus` lies `above` one bound, `below` another, or both.
# `paper` is the same contrast in the authors' published scores.

Word is easier than Sentence, without modifiers:
  source: Observation 1
  paper: 0.321
  where: {modifiers: canonical, architecture: &first [srn, gru, lstm, abspe, rope]}
  plus: {group: word}
  minus: {group: sentence}
  above: 0
Sentence is easier than Complex, without modifiers:
  source: Observation 1
  paper: 0.250
  where: {modifiers: canonical, architecture: *first}
  plus: {group: sentence}
  minus: {group: complex_event}
  above: 0
Complex is easier than Basic, without modifiers:
  source: Observation 1
  paper: 0.537
  where: {modifiers: canonical, architecture: *first}
  plus: {group: complex_event}
  minus: {group: basic_event}
  above: 0
Two modifiers lower the Sentence score:
  source: Observation 1
  paper: 0.756
  where: {group: sentence, architecture: *first}
  plus: {modifiers: canonical}
  minus: {modifiers: location+manner}
  above: 0
Two modifiers take networks further from the perfect interpreter on Sentence:
  source: Observation 1, against the ceiling
  paper: -0.025
  response: shortfall
  where: {group: sentence, architecture: *first}
  plus: {modifiers: location+manner}
  minus: {modifiers: canonical}
  above: 0

Recurrent networks beat attention on Sentence:
  source: Observation 2
  paper: 0.064
  where: {group: sentence}
  plus: {architecture: &recurrent [srn, gru, lstm]}
  minus: {architecture: &attention [abspe, rope]}
  above: 0
Recurrent networks beat attention on Complex:
  source: Observation 2
  paper: 0.230
  where: {group: complex_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0

Gated networks beat attention on Basic, with entities:
  source: Observation 3
  paper: 0.085
  where: &basic {group: basic_event, entities: true}
  plus: {architecture: &gated [gru, lstm]}
  minus: {architecture: *attention}
  above: 0
Gated networks beat the SRN on Basic, with entities:
  source: Observation 3
  paper: 0.041
  where: *basic
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
The SRN is level with attention on Basic, with entities:
  source: Observation 3
  paper: 0.044
  where: *basic
  plus: {architecture: srn}
  minus: {architecture: *attention}
  above: -0.05
  below: 0.05
The GRU is level with the LSTM on Basic, with entities:
  source: Observation 3
  paper: 0.004
  where: *basic
  plus: {architecture: gru}
  minus: {architecture: lstm}
  above: -0.05
  below: 0.05
The SRN beats gated networks on Complex:
  source: Observation 3
  paper: 0.112
  where: {group: complex_event}
  plus: {architecture: srn}
  minus: {architecture: *gated}
  above: 0

Entity vectors help on Basic:
  source: Observation 4
  paper: 0.089
  where: {group: basic_event}
  plus: {entities: true}
  minus: {entities: false}
  above: 0
Entity vectors help on Word:
  source: Observation 4
  paper: 0.034
  where: {group: word}
  plus: {entities: true}
  minus: {entities: false}
  above: 0
Entity vectors help more on Basic than on Word:
  source: Observation 4
  paper: 0.055
  plus: [{group: basic_event, entities: true}, {group: word, entities: false}]
  minus: [{group: basic_event, entities: false}, {group: word, entities: true}]
  above: 0
Entity vectors make no difference on Sentence and Complex:
  source: Observation 4
  paper: -0.005
  where: {group: [sentence, complex_event]}
  plus: {entities: true}
  minus: {entities: false}
  above: -0.05
  below: 0.05

Basic has a generalisation gap:
  source: Observation 5
  paper: 0.402
  where: {group: basic_event}
  plus: {phase: train}
  minus: {phase: test}
  above: 0
Complex has a generalisation gap:
  source: Observation 5
  paper: 0.292
  where: {group: complex_event}
  plus: {phase: train}
  minus: {phase: test}
  above: 0

Width 80 does not materially help attention:
  source: Capacity
  paper: -0.040
  plus: {architecture: [abspe_h80, rope_h80]}
  minus: {architecture: *attention}
  below: 0.05

# data/studies/beyond.yaml has the networks for these.
Choosing the epoch on held-out sentences gains little over the last epoch:
  source: Selection
  plus: {architecture: gru}
  minus: {architecture: gru_last}
  below: 0.05
Choosing the epoch on held-out sentences gains little over a training share:
  source: Selection
  plus: {architecture: gru}
  minus: {architecture: gru_share}
  below: 0.05
A tuned rate does not materially help wide attention:
  source: Capacity, tuned
  plus: {architecture: rope_h80_tuned}
  minus: {architecture: rope_h80}
  below: 0.05
Tuned wide attention still trails the GRU on Basic:
  source: Capacity, tuned
  where: {group: basic_event}
  plus: {architecture: gru_share}
  minus: {architecture: rope_h80_tuned}
  above: 0
Tuned wide attention still trails the GRU on Complex:
  source: Capacity, tuned
  where: {group: complex_event}
  plus: {architecture: gru_share}
  minus: {architecture: rope_h80_tuned}
  above: 0
One gate is enough on Basic:
  source: Future work
  where: {group: basic_event}
  plus: {architecture: mgu}
  minus: {architecture: gru}
  above: -0.05
Dual attention closes the gap to the GRU on Basic:
  source: Future work
  where: {group: basic_event}
  plus: {architecture: dual}
  minus: {architecture: gru}
  above: -0.05
Dual attention closes the gap to the GRU on Complex:
  source: Future work
  where: {group: complex_event}
  plus: {architecture: dual}
  minus: {architecture: gru}
  above: -0.05
