# Four people trade food. docs/tutorial.md builds this world step by step.

sorts:
  person: [ada, ben, cyrus, dora]
  food: [apples, bread, cheese]
  period: [morning, noon, evening]

sets:
  woman: [ada, dora]

predicates:
  sell: [person, person, food] # seller, buyer, goods
  eat: [person, food]
  time: [period]

hard:
  one time of day: exactly(1, \t.time(t))
  nobody sells to themselves: -sell(x,x,f)
  one sale for a seller: (sell(x,y,f) & sell(x,z,g)) -> ((y = z) & (f = g))
  one purchase for a buyer: (sell(x,z,f) & sell(y,z,g)) -> (x = y)
  no trade in both directions: -(sell(x,y,f) & sell(y,x,g))
  one eats what one buys: eat(y,f) -> exists x.sell(x,y,f)

soft:
  sell(x,y,f): 0.4
  sell(ada,y,bread): 2
  sell(x,y,bread) & time(morning): 2
  eat(x,f) & time(noon): 1.5

roles: [seller, buyer, goods, when]

events:
  trade:
    distinct: [seller, buyer]
    asserts:
      - sell(seller,buyer,goods)
      - time(when)
  meal:
    asserts:
      - eat(buyer,goods)
      - time(when)

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  sell: "{1} sells {3} to {2}"
  eat: "{1} eats {2}"
  time: "it is {1}"
