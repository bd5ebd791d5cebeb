# The paper's world at ten times its size, for `situspace bench --stages`. One of nine hours may be
# striking, and each sentence may say which: so there are ten situations, sentences and meanings for
# each of the paper's.
extends: frank2009

sorts:
  hour: [one, two, three, four, five, six, seven, eight, nine]
predicates:
  strikes: [hour]
hard:
  one hour at most: at_most(1, \h.strikes(h))

roles: [agent, patient, theme, location, manner, time]
events:
  play:
    asserts:
      - play_game(agent,theme)
      - play_toy(agent,theme)
      - location(agent,location)
      - play_manner(agent,manner)
      - strikes(time)
  win:
    asserts:
      - win(agent)
      - lose(patient)
      - play_game(agent,theme)
      - play_game(patient,theme)
      - location(agent,location)
      - location(patient,location)
      - win_manner(manner)
      - strikes(time)
  lose:
    asserts:
      - lose(agent)
      - win(patient)
      - play_game(agent,theme)
      - play_game(patient,theme)
      - location(agent,location)
      - location(patient,location)
      - strikes(time)

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  strikes: "the clock strikes {1}"
