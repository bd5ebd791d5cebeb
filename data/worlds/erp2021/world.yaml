# The world of Brouwer, Delogu, Venhuizen & Crocker (2021): Kevin enters or leaves a place, and goes
# to a goal, which belongs to one of the places or to none.

sorts:
  person: [kevin]
  place: [cinema, farm, school, church]
  place_goal: [cash_register, cows, classroom, bible]
  neutral_goal: [bus_stop, parking, toilet, tram]
  prop: [popcorn_machine, seat, farmer, pitchfork, teacher, rector, candle, hymn_book]
  action: [entering, leaving, going]

sets:
  goal: [place_goal, neutral_goal]
  thing: [person, place, goal, prop]

predicates:
  enter: [person, place]
  leave: [person, place]
  go_to: [person, goal]
  entity: [thing] # it is part of the situation
  event: [action]

facts:
  has_goal: [[cinema, cash_register], [farm, cows], [school, classroom], [church, bible]]
  has_prop:
    - [cinema, popcorn_machine]
    - [cinema, seat]
    - [farm, farmer]
    - [farm, pitchfork]
    - [school, teacher]
    - [school, rector]
    - [church, candle]
    - [church, hymn_book]

hard:
  one place is entered or left: exists l.(enter(p,l) | leave(p,l))
  one place entered at most: at_most(1, \l.enter(p,l))
  one place left at most: at_most(1, \l.leave(p,l))
  not both: -(enter(p,l) & leave(p,m))
  one goal at most: at_most(1, \g.go_to(p,g))
  # The events decide which entities are present, so these atoms add no situations.
  entering: event(entering) <-> exists l.enter(kevin,l)
  leaving: event(leaving) <-> exists l.leave(kevin,l)
  going: event(going) <-> exists g.go_to(kevin,g)
  Kevin is present: entity(kevin)
  a goal is present if he goes there: goal(g) -> (entity(g) <-> go_to(kevin,g))
  a place is present with its events or its goal: >-
    place(l) -> (entity(l) <->
    (enter(kevin,l) | leave(kevin,l) | exists g.(has_goal(l,g) & go_to(kevin,g))))
  props come with their place: has_prop(l,o) -> (entity(o) <-> entity(l))

# The paper gives no number for this tendency. The factor is that of the sentences' frequencies.
soft:
  leave(p,l) & neutral_goal(g) & go_to(p,g): 4

# The paper prints .04, .009 and .005 for its three conditions, which are about 14, 3 and 2 of its
# 350 situations.
probabilities:
  - P(enter(p,l)) = P(leave(p,l)) = 1/8
  - P(enter(p,l) & go_to(p,g) | has_goal(l,g)) = 14/350
  - P(leave(p,l) & go_to(p,g) | has_goal(l,g)) = 3/350
  - P(enter(p,l) & go_to(p,g) | place_goal(g) & -has_goal(l,g)) = 2/350

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  enter: "{1} entered the {2}"
  leave: "{1} left the {2}"
  go_to: "{1} went to the {2}"
  entity: "{1} is part of the situation"
  event: "there is some {1}"
