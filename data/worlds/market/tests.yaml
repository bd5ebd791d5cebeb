groups:
  converse: # heard with "sells", tested with "buys"
    label: Converse
    hold_out:
      1: {words: [buys], seller: ada, buyer: ben}
      2: {words: [buys], seller: ben, buyer: cyrus}
      3: {words: [buys], seller: cyrus, buyer: dora}
    modifiers: [when]

  reversal: # a pair that training shows only the other way round
    label: Reversal
    hold_out:
      1: {seller: dora, buyer: cyrus}
      2: {seller: ben, buyer: ada}
      3: {seller: cyrus, buyer: ben}
    modifiers: [when]

  diet: # a person and a food that never meet at a meal
    label: Diet
    hold_out:
      1: {event: meal, buyer: ada, goods: cheese}
      2: {event: meal, buyer: ben, goods: apples}
      3: {event: meal, buyer: dora, goods: bread}
    modifiers: [when]

competitors:
  trade:
    change_atom: [seller, buyer, goods, when]
  meal:
    change_atom: [goods, when]
