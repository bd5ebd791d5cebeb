# The four tests of systematicity. A pattern asks for words, an event type, or the values of roles;
# `a|b` is either. A sentence that matches several groups belongs to the first.

groups:
  word:
    label: Word
    description: synonyms in a combination that training never had
    hold_out:
      1: [{words: [charlie, soccer]}, {words: [boy, football]}]
      2: [{words: [charlie, football]}, {words: [boy, soccer]}]
    evaluate: {event: play, agent: charlie, theme: soccer, location: absent}
    modifiers: [manner]

  sentence:
    label: Sentence
    description: who beats whom, for a pair that training never had in those roles
    hold_out:
      1:
        - {agent: charlie, patient: heidi}
        - {agent: heidi, patient: sophia}
        - {agent: sophia, patient: charlie}
      2:
        - {agent: heidi, patient: charlie}
        - {agent: sophia, patient: heidi}
        - {agent: charlie, patient: sophia}
    evaluate: {agent: single, patient: single, theme: absent}
    modifiers: [location, manner]

  complex_event:
    label: Complex
    description: a familiar game in a place where training never had it
    hold_out:
      1:
        - {words: [hide-and-seek, inside|bathroom|shower|bedroom]}
        - {words: [chess, outside|playground|street]}
      2:
        - {words: [chess, inside|bathroom|shower|bedroom]}
        - {words: [hide-and-seek, outside|playground|street]}
    evaluate: {event: play, agent: single, theme: chess|hide_n_seek, location: present}
    modifiers: [manner] # the place is what is tested here

  basic_event:
    label: Basic
    description: a person with a toy, a fact that no training sentence states
    hold_out:
      1: [{words: [charlie|boy, doll]}, {words: [heidi, ball]}, {words: [sophia, puzzle|jigsaw]}]
      2: [{words: [charlie|boy, ball]}, {words: [heidi, puzzle|jigsaw]}, {words: [sophia, doll]}]
    evaluate: {event: play, agent: single, theme: puzzle|ball|doll}
    modifiers: [location]

# A study with `splits: drawn` has these groups instead, and every seed draws its own sentences.
drawn:
  atoms:
    label: Atoms
    description: facts that no training sentence asserts
    atoms: 3
  roles:
    label: Roles
    description: words in a role that training never gives them
    words_in_roles: 2
  random:
    label: Random
    description: sentences that are held out at random, as a control
    share: 0.05

# Sentences about toys are rare, so training shows them more often.
repeat:
  toy: {words: [puzzle|jigsaw|ball|doll|toy], times: 4}

# A changed role takes each other entity of its sort, or each member of the opposite set.
opposites: [[inside, outside]]

competitors:
  play:
    change_event: [theme, agent, location, manner]
  win:
    atoms: ["win(p)", "lose(p)"]
    change_atom: [location, manner]
  lose:
    atoms: ["win(p)", "lose(p)"]
    change_atom: [location]
