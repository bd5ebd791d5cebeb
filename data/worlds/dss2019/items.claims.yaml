# The effects that Venhuizen, Crocker & Brouwer report in Discourse Processes 56(3) and in Entropy
# 21 (both 2019), as contrasts within one model. `paper` is the difference of their printed means.

After "ordered", the rare "popcorn" is more surprising than "dinner":
  source: Linguistic experience
  paper: 0.79
  needs: &size {epochs: 2000}
  where: {experiment: experience, measure: online_surprisal}
  plus: {condition: popcorn}
  minus: {condition: dinner}
  above: 0

Frequency leaves entropy reduction alone:
  source: Linguistic experience
  paper: 0.0
  needs: *size
  where: {experiment: experience, measure: online_entropy_reduction}
  plus: {condition: popcorn}
  minus: {condition: dinner}
  above: -0.05
  below: 0.05

In the cinema, "dinner" is more surprising than "popcorn":
  source: World knowledge
  paper: 1.46
  needs: *size
  where: {experiment: cinema, measure: online_surprisal}
  plus: {condition: dinner}
  minus: {condition: popcorn}
  above: 0

In the cinema, "dinner" reduces entropy more than "popcorn":
  source: World knowledge
  paper: 0.24
  needs: *size
  where: {experiment: cinema, measure: online_entropy_reduction}
  plus: {condition: dinner}
  minus: {condition: popcorn}
  above: 0

In the restaurant, "popcorn" is more surprising than "dinner":
  source: World knowledge
  paper: 1.56
  needs: *size
  where: {experiment: restaurant, measure: online_surprisal}
  plus: {condition: popcorn}
  minus: {condition: dinner}
  above: 0

'"Left" is more surprising after asking for the menu than after paying':
  source: Script
  paper: 0.43
  needs: *size
  where: {experiment: script, measure: online_surprisal}
  plus: {condition: menu}
  minus: {condition: paid}
  above: 0

At five to one, the world wins, and "cola" is more surprising than "water":
  source: Conflict
  paper: 0.05
  needs: *size
  where: {experiment: conflict, measure: online_surprisal}
  plus: {condition: cola}
  minus: {condition: water}
  above: 0

At nine to one, frequency wins, and "water" is more surprising than "champagne":
  source: Conflict
  paper: 0.13
  needs: *size
  where: {experiment: conflict, measure: online_surprisal}
  plus: {condition: water}
  minus: {condition: champagne}
  above: 0

Entropy reduction follows the world, and is greater for "champagne" than for "water":
  source: Conflict
  paper: 0.37
  needs: *size
  where: {experiment: conflict, measure: online_entropy_reduction}
  plus: {condition: champagne}
  minus: {condition: water}
  above: 0

In mid-sentence, "asked" reduces entropy more than "ordered":
  source: Entropy
  paper: 0.36
  needs: *size
  where: {experiment: mid-sentence, measure: online_entropy_reduction}
  plus: {condition: asked}
  minus: {condition: ordered}
  above: 0

In mid-sentence, "ordered" is more surprising than "asked":
  source: Entropy
  paper: 0.07
  needs: *size
  where: {experiment: mid-sentence, measure: online_surprisal}
  plus: {condition: ordered}
  minus: {condition: asked}
  above: 0

After "beth ordered", dinner is inferred:
  source: Inference
  paper: 0.33
  needs: *size
  where: {experiment: expectation, condition: anywhere}
  plus: {probe: "order(beth,dinner)"}
  above: 0

After "beth ordered", popcorn is inferred against:
  source: Inference
  paper: -0.32
  needs: *size
  where: {experiment: expectation, condition: anywhere}
  plus: {probe: "order(beth,popcorn)"}
  below: 0

In the cinema, "ordered" suggests popcorn more than dinner:
  source: Inference
  needs: *size
  where: {experiment: expectation, condition: cinema}
  plus: {probe: "order(beth,popcorn)"}
  minus: {probe: "order(beth,dinner)"}
  above: 0

'"Restaurant" suggests dinner before anything is ordered':
  source: Inference
  needs: *size
  where: {experiment: inference, word: restaurant}
  plus: {probe: "order(beth,dinner)"}
  above: 0
