# The world of Venhuizen, Crocker & Brouwer (2019): three people go out for the evening.

sorts:
  person: [beth, dave, thom]
  place: [cinema, restaurant]
  food: [dinner, popcorn]
  beverage: [water, cola, champagne]

sets:
  item: [food, beverage]

predicates:
  enter: [person, place]
  ask_menu: [person]
  order: [person, item]
  eat: [person, food]
  drink: [person, beverage]
  pay: [person]
  leave: [person]

hard:
  one place at most: at_most(1, \l.enter(p,l))
  one dish at most: at_most(1, \o.(food(o) & order(p,o)))
  what is eaten was ordered: eat(p,o) -> order(p,o)
  what is drunk was ordered: drink(p,o) -> order(p,o)
  a guest who pays has ordered: (pay(p) & (ask_menu(p) | exists l.enter(p,l))) -> exists o.order(p,o)
  who has ordered pays before leaving: (order(p,o) & leave(p)) -> pay(p)

# The paper gives these tendencies in words only. The factors are the maximum-likelihood fit to the
# authors' 150 situations, with the three people taken as alike and independent.
soft:
  enter(p,cinema): 0.585
  enter(p,restaurant): 0.636
  ask_menu(p): 0.802
  pay(p): 0.56
  leave(p): 1.388

  # Dinner goes with the restaurant, and popcorn with the cinema.
  order(p,dinner): 0.493
  order(p,popcorn): 0.564
  enter(p,restaurant) & order(p,dinner): 4.945
  enter(p,restaurant) & order(p,popcorn): 0.59
  enter(p,cinema) & order(p,popcorn): 3.704
  enter(p,cinema) & order(p,dinner): 0.732
  eat(p,o): 1.168

  # Water is the usual drink, and several drinks are rare.
  order(p,water): 2.374
  order(p,cola): 0.883
  order(p,champagne): 0.869
  at_least(2, \o.(beverage(o) & order(p,o))): 0.109
  at_least(3, \o.(beverage(o) & order(p,o))): 0.161
  drink(p,water): 1.299
  drink(p,cola): 2.542
  drink(p,champagne): 2.659

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  enter: "{1} entered the {2}"
  ask_menu: "{1} asked for the menu"
  order: "{1} ordered {2}"
  eat: "{1} ate {2}"
  drink: "{1} drank {2}"
  pay: "{1} paid"
  leave: "{1} left"
