# What each split keeps out of training. A pattern asks for words, or for the values of roles.

groups:
  synonym:
    label: Synonym
    description: a known meaning in new words
    hold_out:
      1: {words: [robert, reads]}
      2: {words: [bob, reads]}
    modifiers: [place] # scores are broken down by whether these roles are stated

  pairing:
    label: Pairing
    description: an atom that no training sentence asserts
    hold_out:
      1: {agent: ann, action: singing}
      2: {agent: cleo, action: resting}
    modifiers: [place]

# A study with `splits: drawn` has these groups instead, and every seed draws its own sentences.
drawn:
  atoms: {label: Atoms, description: facts that no training sentence asserts, atoms: 2}
  random: {label: Random, description: sentences that are held out at random, share: 0.1}

# A competitor is an atom that the sentence rules out. These come from changing one role.
competitors:
  act:
    change_atom: [action, place]
