# The effects that Venhuizen, Hendriks, Crocker & Brouwer report in Information and Computation 287
# (2022), as contrasts within one model. `paper` is from their printed values, or from their
# Figures 5 to 10, to ±0.01. "Inferred" is above 0.5, and "near 0" is within 0.1.

In the vectors, entering the bar speaks against salad:
  source: Vectors
  paper: -0.39
  needs: &size {epochs: 10000}
  where: {given: "enter(mike,bar)"}
  plus: {probe: "order(mike,salad)"}
  below: 0

In the vectors, entering the restaurant speaks for salad:
  source: Vectors
  paper: 0.33
  needs: *size
  where: {given: "enter(mike,restaurant)"}
  plus: {probe: "order(mike,salad)"}
  above: 0

At "waiter", the waiter is inferred:
  source: Figure 5
  paper: 0.99
  needs: *size
  where: {experiment: inference, word: waiter}
  plus: {probe: "referent(waiter)"}
  above: 0.5

At "waiter", the bartender falls:
  source: Figure 5
  paper: -0.37
  needs: *size
  where: {experiment: inference, probe: referent(bartender)}
  plus: {word: waiter}
  minus: {word: the}
  below: 0

At "cola", the restaurant is positive:
  source: Figure 5
  paper: 0.68
  needs: *size
  where: {experiment: inference}
  plus: {probe: "referent(restaurant)"}
  above: 0

At "cola", the bar is negative:
  source: Figure 5
  paper: -0.32
  needs: *size
  where: {experiment: inference}
  plus: {probe: "referent(bar)"}
  below: 0

At "cola", elli is above nancy:
  source: Figure 5
  paper: 0.48
  needs: *size
  where: {experiment: inference}
  plus: {probe: "referent(elli)"}
  minus: {probe: "referent(nancy)"}
  above: 0

Will is inferred, with or without negation:
  source: Figure 6
  paper: 0.98
  needs: *size
  where: {experiment: negation}
  plus: {probe: "referent(will)"}
  above: 0.5

After "will ordered", the four orders are positive on average:
  source: Figure 6
  paper: 0.17
  needs: *size
  where: {experiment: negation, condition: ordered}
  plus: {probe: ["order(will,cola)", "order(will,water)", "order(will,fries)", "order(will,salad)"]}
  above: 0

After "will ordered", water is above cola:
  source: Figure 6
  paper: 0.12
  needs: *size
  where: {experiment: negation, condition: ordered}
  plus: {probe: "order(will,water)"}
  minus: {probe: "order(will,cola)"}
  above: 0

After "will didnt order", the four orders are near 0 on average:
  source: Figure 6
  paper: -0.01
  needs: *size
  where: {experiment: negation, condition: didnt order}
  plus: {probe: ["order(will,cola)", "order(will,water)", "order(will,fries)", "order(will,salad)"]}
  above: -0.1
  below: 0.1

Without negation, the article makes no difference to the restaurant:
  source: Figure 7
  paper: 0.04
  needs: *size
  where: {experiment: presupposition, probe: referent(restaurant)}
  plus: {condition: entered the}
  minus: {condition: entered a}
  above: -0.1
  below: 0.1

The restaurant survives negation with "the":
  source: Figure 7
  paper: 0.87
  needs: *size
  where: {experiment: presupposition, condition: didnt enter the}
  plus: {probe: "referent(restaurant)"}
  above: 0.5

Under negation with "a", the restaurant is negative but not ruled out:
  source: Figure 7
  paper: -0.22
  needs: *size
  where: {experiment: presupposition, condition: didnt enter a}
  plus: {probe: "referent(restaurant)"}
  above: -0.75
  below: 0

At "he", the bartender's arriving is positive:
  source: Figure 8
  paper: 0.39
  needs: *size
  where: {experiment: anaphora, word: he}
  plus: {probe: "arrive(bartender)"}
  above: 0

At "he", mike's paying is positive:
  source: Figure 8
  paper: 0.2
  needs: *size
  where: {experiment: anaphora, word: he}
  plus: {probe: "pay(mike)"}
  above: 0

At "he", arriving is above paying:
  source: Figure 8
  paper: 0.19
  needs: *size
  where: {experiment: anaphora, word: he}
  plus: {probe: "arrive(bartender)"}
  minus: {probe: "pay(mike)"}
  above: 0

'"Arrived" settles the pronoun':
  source: Figure 8
  paper: 0.94
  needs: *size
  where: {experiment: anaphora, condition: arrived}
  plus: {probe: "arrive(bartender)"}
  minus: {probe: "pay(mike)"}
  above: 0

'"Paid" settles the pronoun':
  source: Figure 8
  paper: 0.65
  needs: *size
  where: {experiment: anaphora, condition: paid}
  plus: {probe: "pay(mike)"}
  minus: {probe: "arrive(bartender)"}
  above: 0

After "paid", arriving stays positive:
  source: Figure 8
  paper: 0.11
  needs: *size
  where: {experiment: anaphora, condition: paid}
  plus: {probe: "arrive(bartender)"}
  above: 0

At "bar", the four guests are near 0.5 on average:
  source: Figure 9
  paper: 0.46
  needs: *size
  where: {experiment: pronoun, word: bar}
  plus: {probe: ["enter(elli,bar)", "enter(mike,bar)", "enter(nancy,bar)", "enter(will,bar)"]}
  above: 0.4
  below: 0.6

At "bar", the women are above the men:
  source: Figure 9
  paper: 0.135
  needs: *size
  where: {experiment: pronoun, word: bar}
  plus: {probe: ["enter(elli,bar)", "enter(nancy,bar)"]}
  minus: {probe: ["enter(mike,bar)", "enter(will,bar)"]}
  above: 0

'"He" lifts the men above the women':
  source: Figure 9
  paper: 0.27
  needs: *size
  where: {experiment: pronoun, condition: he}
  plus: {probe: ["enter(mike,bar)", "enter(will,bar)"]}
  minus: {probe: ["enter(elli,bar)", "enter(nancy,bar)"]}
  above: 0

'"She" lifts the women above the men':
  source: Figure 9
  paper: 0.49
  needs: *size
  where: {experiment: pronoun, condition: she}
  plus: {probe: ["enter(elli,bar)", "enter(nancy,bar)"]}
  minus: {probe: ["enter(mike,bar)", "enter(will,bar)"]}
  above: 0

At "ordered", nancy leans to cola:
  source: Figure 10
  paper: 0.15
  needs: *size
  where: {experiment: quantification, word: ordered}
  plus: {probe: "order(nancy,cola)"}
  minus: {probe: "order(nancy,water)"}
  above: 0

At "ordered", elli leans to neither drink:
  source: Figure 10
  paper: 0.0
  needs: *size
  where: {experiment: quantification, word: ordered}
  plus: {probe: "order(elli,cola)"}
  minus: {probe: "order(elli,water)"}
  above: -0.1
  below: 0.1

'"Water" lifts both women''s water orders alike':
  source: Figure 10
  paper: 0.01
  needs: *size
  where: {experiment: quantification, condition: water}
  plus: {probe: "order(elli,water)"}
  minus: {probe: "order(nancy,water)"}
  above: -0.1
  below: 0.1

'"Water" lowers the cola orders':
  source: Figure 10
  paper: -0.345
  needs: *size
  where: {experiment: quantification, condition: water, probe: ["order(elli,cola)", "order(nancy,cola)"]}
  plus: {word: water}
  minus: {word: ordered}
  below: 0

'"Cola" favours nancy over elli':
  source: Figure 10
  paper: 0.1
  needs: *size
  where: {experiment: quantification, condition: cola}
  plus: {probe: "order(nancy,cola)"}
  minus: {probe: "order(elli,cola)"}
  above: 0

In the bar, "fries" is more surprising than "cola":
  source: Surprisal
  paper: 0.16
  needs: *size
  where: {experiment: world knowledge, measure: online_surprisal}
  plus: {condition: fries}
  minus: {condition: cola}
  above: 0

After "he", "paid" is more surprising than "arrived":
  source: Surprisal
  paper: 0.22
  needs: *size
  where: {experiment: anaphora, measure: online_surprisal}
  plus: {condition: paid}
  minus: {condition: arrived}
  above: 0

After "someone entered the bar", "he" is more surprising than "she":
  source: Surprisal
  paper: 0.2
  needs: *size
  where: {experiment: pronoun, measure: online_surprisal}
  plus: {condition: he}
  minus: {condition: she}
  above: 0

After "she ordered", "water" is more surprising than "cola":
  source: Surprisal
  paper: 0.11
  needs: *size
  where: {experiment: quantification, measure: online_surprisal}
  plus: {condition: water}
  minus: {condition: cola}
  above: 0

After "she ordered", "water" leaves more entropy than "cola":
  source: Entropy
  paper: 0.09
  needs: *size
  where: {experiment: quantification, measure: online_entropy}
  plus: {condition: water}
  minus: {condition: cola}
  above: 0
