# The paper's claims as contrasts of mean scores; docs/questions.md gives the decision rule.
# A claim says that `plus` − `minus`, in its `response`, lies `above` a bound, `below` one, or both.
# `paper` is the same contrast in the authors' published scores, over `paper_networks` if the claim
# names none. A claim is judged only by a study of at least the size that it `needs`, and `only`
# names the studies that it is about.

Word is easier than Sentence, without modifiers:
  source: Observation 1
  <<: &paper {response: advantage, only: {space: competitive}, needs: {seeds: 5, splits: 2, epochs: 750, objectives: [truth, entities]}}
  paper: 0.321
  where: {modifiers: canonical, architecture: &first [srn, gru, lstm, abspe, rope]}
  plus: {group: word}
  minus: {group: sentence}
  above: 0
Sentence is easier than Complex, without modifiers:
  source: Observation 1
  <<: *paper
  paper: 0.250
  where: {modifiers: canonical, architecture: *first}
  plus: {group: sentence}
  minus: {group: complex_event}
  above: 0
Complex is easier than Basic, without modifiers:
  source: Observation 1
  <<: *paper
  paper: 0.537
  where: {modifiers: canonical, architecture: *first}
  plus: {group: complex_event}
  minus: {group: basic_event}
  above: 0
Two modifiers lower the Sentence score:
  source: Observation 1
  <<: *paper
  paper: 0.756
  where: {group: sentence, architecture: *first}
  plus: {modifiers: canonical}
  minus: {modifiers: location+manner}
  above: 0
Two modifiers take networks further from the perfect interpreter on Sentence:
  source: Observation 1, against the ceiling
  <<: *paper
  paper: -0.025
  response: shortfall
  where: {group: sentence, architecture: *first}
  plus: {modifiers: location+manner}
  minus: {modifiers: canonical}
  above: 0

Recurrent networks beat attention on Sentence:
  source: Observation 2
  <<: *paper
  paper: 0.064
  where: {group: sentence}
  plus: {architecture: &recurrent [srn, gru, lstm]}
  minus: {architecture: &attention [abspe, rope]}
  above: 0
Recurrent networks beat attention on Complex:
  source: Observation 2
  <<: *paper
  paper: 0.230
  where: {group: complex_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0

Gated networks beat attention on Basic, with entities:
  source: Observation 3
  <<: *paper
  paper: 0.085
  where: &basic {group: basic_event, entities: true}
  plus: {architecture: &gated [gru, lstm]}
  minus: {architecture: *attention}
  above: 0
Gated networks beat the SRN on Basic, with entities:
  source: Observation 3
  <<: *paper
  paper: 0.041
  where: *basic
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
The SRN is level with attention on Basic, with entities:
  source: Observation 3
  <<: *paper
  paper: 0.044
  where: *basic
  plus: {architecture: srn}
  minus: {architecture: *attention}
  above: -0.05
  below: 0.05
The GRU is level with the LSTM on Basic, with entities:
  source: Observation 3
  <<: *paper
  paper: 0.004
  where: *basic
  plus: {architecture: gru}
  minus: {architecture: lstm}
  above: -0.05
  below: 0.05
The SRN beats gated networks on Complex:
  source: Observation 3
  <<: *paper
  paper: 0.112
  where: {group: complex_event}
  plus: {architecture: srn}
  minus: {architecture: *gated}
  above: 0

Entity vectors help on Basic:
  source: Observation 4
  <<: *paper
  paper: 0.089
  paper_networks: &all [srn, gru, lstm, abspe, rope, abspe_h80, rope_h80]
  where: {group: basic_event}
  plus: {entities: true}
  minus: {entities: false}
  above: 0
Entity vectors help on Word:
  source: Observation 4
  <<: *paper
  paper: 0.034
  paper_networks: *all
  where: {group: word}
  plus: {entities: true}
  minus: {entities: false}
  above: 0
Entity vectors help more on Basic than on Word:
  source: Observation 4
  <<: *paper
  paper: 0.055
  paper_networks: *all
  plus: [{group: basic_event, entities: true}, {group: word, entities: false}]
  minus: [{group: basic_event, entities: false}, {group: word, entities: true}]
  above: 0
Entity vectors make no difference on Sentence and Complex:
  source: Observation 4
  <<: *paper
  paper: -0.005
  paper_networks: *all
  where: {group: [sentence, complex_event]}
  plus: {entities: true}
  minus: {entities: false}
  above: -0.05
  below: 0.05

Basic has a generalisation gap:
  source: Observation 5
  <<: *paper
  paper: 0.402
  paper_networks: *all
  where: {group: basic_event}
  plus: {phase: train}
  minus: {phase: test}
  above: 0
Complex has a generalisation gap:
  source: Observation 5
  <<: *paper
  paper: 0.292
  paper_networks: *all
  where: {group: complex_event}
  plus: {phase: train}
  minus: {phase: test}
  above: 0

Width 80 does not materially help attention:
  source: Capacity
  <<: *paper
  paper: -0.040
  plus: {architecture: [abspe_h80, rope_h80]}
  minus: {architecture: *attention}
  below: 0.05

# data/studies/beyond.yaml has the networks for these.
Choosing the epoch on held-out sentences gains little over the last epoch:
  source: Selection
  <<: &beyond {response: advantage, needs: {seeds: 5, splits: 2, epochs: 300}}
  plus: {architecture: gru}
  minus: {architecture: gru_last}
  below: 0.05
Choosing the epoch on held-out sentences gains little over a training share:
  source: Selection
  <<: *beyond
  plus: {architecture: gru}
  minus: {architecture: gru_share}
  below: 0.05
A tuned rate does not materially help wide attention:
  source: Capacity, tuned
  <<: *beyond
  plus: {architecture: rope_h80_tuned}
  minus: {architecture: rope_h80}
  below: 0.05
Tuned wide attention still trails the GRU on Basic:
  source: Capacity, tuned
  <<: *beyond
  where: {group: basic_event}
  plus: {architecture: gru_share}
  minus: {architecture: rope_h80_tuned}
  above: 0
Tuned wide attention still trails the GRU on Complex:
  source: Capacity, tuned
  <<: *beyond
  where: {group: complex_event}
  plus: {architecture: gru_share}
  minus: {architecture: rope_h80_tuned}
  above: 0
One gate is enough on Basic:
  source: Future work
  <<: *beyond
  where: {group: basic_event}
  plus: {architecture: mgu}
  minus: {architecture: gru}
  above: -0.05
Dual attention closes the gap to the GRU on Basic:
  source: Future work
  <<: *beyond
  where: {group: basic_event}
  plus: {architecture: dual}
  minus: {architecture: gru}
  above: -0.05
Dual attention closes the gap to the GRU on Complex:
  source: Future work
  <<: *beyond
  where: {group: complex_event}
  plus: {architecture: dual}
  minus: {architecture: gru}
  above: -0.05

# For data/studies/spaces.yaml.
Across spaces, entity vectors help on Basic:
  source: Spaces
  <<: &spaces {response: advantage, only: {space: competitive, spaces: 2}, needs: {seeds: 10, epochs: 300}}
  where: {group: basic_event}
  plus: {entities: true}
  minus: {entities: false}
  above: 0
Across spaces, entity vectors help on Word:
  source: Spaces
  <<: *spaces
  where: {group: word}
  plus: {entities: true}
  minus: {entities: false}
  above: 0

# For data/studies/exact.yaml and exact_wide.yaml, written down before either was run.
In chosen situations, recurrent networks beat attention on Basic:
  source: Exact
  <<: &exact {response: advantage, only: {space: situations}, needs: {seeds: 5, splits: 2, epochs: 750}}
  where: {group: basic_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
In chosen situations, gated networks beat the SRN on Basic:
  source: Exact
  <<: *exact
  where: {group: basic_event}
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
In chosen situations, the GRU beats RoPE on Basic:
  source: Exact
  <<: *exact
  where: {group: basic_event}
  plus: {architecture: gru}
  minus: {architecture: rope}
  above: 0
With cross-entropy, the GRU beats RoPE on Basic:
  source: Exact
  <<: *exact
  where: {group: basic_event}
  plus: {architecture: gru_ce}
  minus: {architecture: rope_ce}
  above: 0
In chosen situations, recurrent networks beat attention on Complex:
  source: Exact
  <<: *exact
  where: {group: complex_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
In chosen situations, gated networks beat the SRN on Complex:
  source: Exact
  <<: *exact
  where: {group: complex_event}
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
In chosen situations, the GRU beats RoPE on Complex:
  source: Exact
  <<: *exact
  where: {group: complex_event}
  plus: {architecture: gru}
  minus: {architecture: rope}
  above: 0
With cross-entropy, the GRU beats RoPE on Complex:
  source: Exact
  <<: *exact
  where: {group: complex_event}
  plus: {architecture: gru_ce}
  minus: {architecture: rope_ce}
  above: 0
In chosen situations, gated networks beat attention on Basic:
  source: Exact
  <<: *exact
  where: {group: basic_event}
  plus: {architecture: *gated}
  minus: {architecture: *attention}
  above: 0
By truth values, recurrent networks beat attention on Basic:
  source: Exact
  <<: *exact
  response: balanced_accuracy
  where: {group: basic_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
By truth values, recurrent networks beat attention on Complex:
  source: Exact
  <<: *exact
  response: balanced_accuracy
  where: {group: complex_event}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
In chosen situations, two modifiers lower the Sentence score:
  source: Exact
  <<: *exact
  where: {group: sentence, architecture: *first}
  plus: {modifiers: canonical}
  minus: {modifiers: location+manner}
  above: 0
In chosen situations, two modifiers lower the Sentence score materially:
  source: Exact
  <<: *exact
  where: {group: sentence, architecture: *first}
  plus: {modifiers: canonical}
  minus: {modifiers: location+manner}
  above: 0.05
In chosen situations, Word is easier than Sentence, without modifiers:
  source: Exact
  <<: *exact
  where: {modifiers: canonical, architecture: *first}
  plus: {group: word}
  minus: {group: sentence}
  above: 0
In chosen situations, Sentence is easier than Complex, without modifiers:
  source: Exact
  <<: *exact
  where: {modifiers: canonical, architecture: *first}
  plus: {group: sentence}
  minus: {group: complex_event}
  above: 0
In chosen situations, Complex is easier than Basic, without modifiers:
  source: Exact
  <<: *exact
  where: {modifiers: canonical, architecture: *first}
  plus: {group: complex_event}
  minus: {group: basic_event}
  above: 0
In chosen situations, recurrent networks beat attention on Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: basic_event, status: novel}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
In chosen situations, gated networks beat the SRN on Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: basic_event, status: novel}
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
In chosen situations, the GRU beats RoPE on Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: basic_event, status: novel}
  plus: {architecture: gru}
  minus: {architecture: rope}
  above: 0
With cross-entropy, the GRU beats RoPE on Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: basic_event, status: novel}
  plus: {architecture: gru_ce}
  minus: {architecture: rope_ce}
  above: 0
In chosen situations, recurrent networks beat attention on Complex, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: complex_event, status: novel}
  plus: {architecture: *recurrent}
  minus: {architecture: *attention}
  above: 0
In chosen situations, gated networks beat the SRN on Complex, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: complex_event, status: novel}
  plus: {architecture: *gated}
  minus: {architecture: srn}
  above: 0
In chosen situations, the GRU beats RoPE on Complex, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: complex_event, status: novel}
  plus: {architecture: gru}
  minus: {architecture: rope}
  above: 0
With cross-entropy, the GRU beats RoPE on Complex, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: complex_event, status: novel}
  plus: {architecture: gru_ce}
  minus: {architecture: rope_ce}
  above: 0
In chosen situations, gated networks beat attention on Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: basic_event, status: novel}
  plus: {architecture: *gated}
  minus: {architecture: *attention}
  above: 0
In chosen situations, a second modifier lowers the Sentence score, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {group: sentence, status: novel, architecture: *first}
  plus: {modifiers: [location, manner]}
  minus: {modifiers: location+manner}
  above: 0
In chosen situations, Sentence is easier than Complex, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {status: novel, architecture: *first}
  plus: {group: sentence}
  minus: {group: complex_event}
  above: 0
In chosen situations, Complex is easier than Basic, for novel meanings:
  source: Exact, novel
  <<: *exact
  where: {status: novel, architecture: *first}
  plus: {group: complex_event}
  minus: {group: basic_event}
  above: 0
