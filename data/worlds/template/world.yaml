# What there is, and what can be the case. docs/worlds.md describes every key.
# After each change, `situspace check` on this folder says what the files give.

# Each entity has one sort. One letter, as in p or t1, is a variable and cannot be a name.
sorts:
  person: [ann, bob, cleo]
  activity: [reading, singing, cooking, resting]
  room: [kitchen, library, garden, porch]

# What general words denote. A sort's name denotes the whole sort.
sets:
  indoors: [kitchen, library]
  outdoors: [garden, porch]

# A predicate with an entity of each sort is an atom, such as does(ann,reading).
predicates:
  does: [person, activity]
  is_in: [person, room]

# Every situation obeys these. A single letter is a variable; one left free means "for every".
# Connectives: - & | -> <->. Quantifiers: all x.( ), exists x.( ), at_most, at_least, exactly.
hard:
  one activity at most: at_most(1, \a.does(p,a))
  one room each: exactly(1, \r.is_in(p,r))
  cooking needs the kitchen: does(p,cooking) -> is_in(p,kitchen)
  no singing where someone reads: -(does(p,singing) & does(q,reading) & is_in(p,r) & is_in(q,r))

# A situation that meets a condition is this many times as likely.
soft:
  does(p,reading) & is_in(p,library): 3
  does(p,cooking): 2
  is_in(ann,r) & is_in(bob,r): 4

# The grammar fills these roles, through features of the same names in capitals.
roles: [agent, action, place]
# In the entity targets, each of these is one factor, however many entities may fill it.
pooled_roles: [agent]

# What each type of event asserts. An atom is left out when a role of its is absent.
events:
  act:
    asserts:
      - does(agent,action)
      - is_in(agent,place)

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  does: "{1} is {2}"
  is_in: "{1} is in the {2}"
