# The effects that Brouwer, Delogu, Venhuizen & Crocker (2021) report, as contrasts within one model.
# `paper` was read off their Figures 3 and 4. In people, a larger N400 is a more negative one.

An unrelated word has an N400 effect:
  paper: 0.045
  people: &n400 [N400 (µV), N400 estimate (µV)]
  needs: &size {seeds: 20, epochs: 2000}
  where: {measure: n400}
  plus: {condition: event-unrelated}
  minus: {condition: baseline}
  above: 0

A related word has little or no N400 effect:
  paper: 0.009
  people: *n400
  needs: *size
  where: {measure: n400}
  plus: {condition: event-related}
  minus: {condition: baseline}
  above: -0.0225 # half of the effect that the paper finds for an unrelated word
  below: 0.0225

The N400 is larger for an unrelated word than for a related one:
  paper: 0.036
  people: *n400
  needs: *size
  where: {measure: n400}
  plus: {condition: event-unrelated}
  minus: {condition: event-related}
  above: 0

A related word has a P600 effect:
  paper: 0.149
  people: &p600 [P600 midline (µV), P600 occipital (µV), P600 estimate (µV)]
  needs: *size
  where: {measure: p600}
  plus: {condition: event-related}
  minus: {condition: baseline}
  above: 0

An unrelated word has a P600 effect:
  paper: 0.229
  people: *p600
  needs: *size
  where: {measure: p600}
  plus: {condition: event-unrelated}
  minus: {condition: baseline}
  above: 0

The P600 is larger for an unrelated word than for a related one:
  paper: 0.08
  people: *p600
  needs: *size
  where: {measure: p600}
  plus: {condition: event-unrelated}
  minus: {condition: event-related}
  above: 0

A related word is surprising:
  paper: 2.49
  people: &surprisal [reading time (ms), next word (ms)]
  needs: *size
  where: {measure: online_surprisal}
  plus: {condition: event-related}
  minus: {condition: baseline}
  above: 0

An unrelated word is surprising:
  paper: 2.87
  people: *surprisal
  needs: *size
  where: {measure: online_surprisal}
  plus: {condition: event-unrelated}
  minus: {condition: baseline}
  above: 0

An unrelated word is more surprising than a related one:
  paper: 0.38
  people: *surprisal
  needs: *size
  where: {measure: online_surprisal}
  plus: {condition: event-unrelated}
  minus: {condition: event-related}
  above: 0
