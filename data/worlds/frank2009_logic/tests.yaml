# Two groups after the paper's four. Their competitors are the atoms of the sentence's form, and
# those one argument away, that the sentence rules out.

groups:
  negation: # a person whom training never shows negated
    label: Negation
    hold_out:
      1: {event: negation, words: [heidi]}
      2: {event: negation, words: [sophia]}

  quantifier: # a predicate that training shows only with the other quantifier
    label: Quantifier
    hold_out:
      1:
        - {words: [everyone, bedroom|street|hide-and-seek]}
        - {words: [nobody, playground|inside|doll]}
      2:
        - {words: [nobody, bedroom|street|hide-and-seek]}
        - {words: [everyone, playground|inside|doll]}

# There are few of these, so training shows them more often.
repeat:
  operators: {event: negation|quantifier, times: 8}
