# The microworld of Frank, Haselager & van Rooij (2009), as Brasoveanu & Dotlačil (2026) use it:
# 44 atoms and 28,676 situations. docs/worlds.md describes the format.

sorts:
  person: [charlie, heidi, sophia]
  game: [chess, hide_n_seek, soccer]
  toy: [puzzle, ball, doll]
  place: [bathroom, bedroom, playground, street]
  play_style: [well, badly]
  win_style: [with_ease, with_difficulty]

# What general words denote. A sort's name denotes the whole sort.
sets:
  girl: [heidi, sophia]
  inside: [bathroom, bedroom]
  outside: [playground, street]
  plaything: [game, toy]

predicates:
  play_game: [person, game]
  play_toy: [person, toy]
  win: [person]
  lose: [person]
  location: [person, place]
  play_manner: [person, play_style]
  win_manner: [win_style]

# True in every situation, and so not atoms.
facts:
  specialty: [[charlie, chess], [heidi, hide_n_seek], [sophia, soccer]]

# A variable takes its sort from the predicates. One left free means "for every".
hard:
  one game at a time: at_most(1, \g.play_game(p,g))
  chess takes two: exactly(0, \p.play_game(p,chess)) | exactly(2, \p.play_game(p,chess))
  no game is played alone: -exactly(1, \p.play_game(p,g))

  one toy at a time: at_most(1, \t.play_toy(p,t))
  the puzzle is for one: at_most(1, \p.play_toy(p,puzzle))
  soccer needs the ball: play_game(p,soccer) -> play_toy(p,ball)
  other games leave no hand for toys: (play_game(p,chess) | play_game(p,hide_n_seek)) -> -play_toy(p,t)

  one place each: exactly(1, \l.location(p,l))
  where chess is played: play_game(p,chess) -> (location(p,bedroom) | location(p,playground))
  where hide-and-seek is played: play_game(p,hide_n_seek) -> -location(p,street)
  where soccer is played: play_game(p,soccer) -> location(p,street)
  where the puzzle is: play_toy(p,puzzle) -> location(p,bedroom)
  where the ball is: play_toy(p,ball) -> (location(p,playground) | location(p,street))
  where the doll is: play_toy(p,doll) -> (location(p,bedroom) | location(p,playground))
  chess players sit together: (play_game(p,chess) & play_game(q,chess) & location(p,l)) -> location(q,l)

  nobody both wins and loses: -(win(p) & lose(p))
  one winner at most: at_most(1, \p.win(p))
  only players win or lose: (win(p) | lose(p)) -> exists g.play_game(p,g)
  the other players lose: (win(p) & play_game(p,g) & play_game(q,g) & (p != q)) -> lose(q)
  a loser means a winner: lose(p) -> exists q.win(q)

  one manner of playing: at_most(1, \m.play_manner(p,m))
  only games have a manner: play_manner(p,m) -> exists g.play_game(p,g)
  one manner of winning: at_most(1, \m.win_manner(m))
  only a win has a manner: win_manner(m) -> exists p.win(p)

# A situation's probability is proportional to the product of the factors whose condition it meets,
# once for each value of a free variable. The authors' factors are unpublished: these are fitted to
# their released vectors.
soft:
  play_game(charlie,chess): 1.2
  play_game(charlie,hide_n_seek): 0.7
  play_game(charlie,soccer): 2.6
  play_game(heidi,chess): 1.5
  play_game(heidi,hide_n_seek): 1.1
  play_game(sophia,chess): 2.4
  play_game(sophia,soccer): 2.4

  play_toy(charlie,puzzle): 1.4
  play_toy(charlie,ball): 0.7
  play_toy(charlie,doll): 0.7
  play_toy(heidi,ball): 0.85
  play_toy(heidi,doll): 1.6
  play_toy(sophia,puzzle): 0.9
  play_toy(sophia,ball): 1.6
  play_toy(sophia,doll): 0.7

  location(charlie,bathroom): 1.4
  location(charlie,bedroom): 1.4
  location(charlie,playground): 0.7
  location(charlie,street): 0.7
  location(heidi,bathroom): 1.1
  location(sophia,bathroom): 0.8
  location(sophia,bedroom): 0.9
  location(sophia,street): 1.3
  location(charlie,l) & location(heidi,l): 0.45
  location(charlie,l) & location(sophia,l): 0.5
  location(heidi,l) & location(sophia,l): 16

  win(p): 0.5
  lose(p): 1.3
  play_manner(p,well): 0.85
  win_manner(with_ease): 0.55
  win_manner(with_difficulty): 0.6

  specialty(p,g) & play_game(p,g) & win(p): 2.3
  specialty(p,g) & play_game(p,g) & win(p) & win_manner(with_ease): 2
  specialty(p,g) & play_game(p,g) & lose(p): 0.2

  win(p) & play_manner(p,well): 2.7
  win(p) & play_manner(p,badly): 0.23
  lose(p) & play_manner(p,well): 0.2
  lose(p) & play_manner(p,badly): 2.3
  win(p) & play_manner(p,well) & win_manner(with_ease): 2
  win(p) & play_manner(p,well) & win_manner(with_difficulty): 0.5
  lose(p) & play_manner(p,badly) & win_manner(with_ease): 2
  lose(p) & play_manner(p,badly) & win_manner(with_difficulty): 0.5

# The grammar fills these roles, through features of the same names in capitals.
roles: [agent, patient, theme, location, manner]
# In the entity targets, each of these is one factor, however many entities may fill it.
pooled_roles: [agent, patient]

# What each type of event asserts. An atom is left out when a role of its is absent or of another sort.
events:
  play:
    asserts:
      - play_game(agent,theme)
      - play_toy(agent,theme)
      - location(agent,location)
      - play_manner(agent,manner)
  win:
    distinct: [agent, patient]
    asserts:
      - win(agent)
      - lose(patient)
      - play_game(agent,theme)
      - play_game(patient,theme)
      - location(agent,location)
      - location(patient,location)
      - win_manner(manner)
  lose:
    distinct: [agent, patient]
    asserts:
      - lose(agent)
      - win(patient)
      - play_game(agent,theme)
      - play_game(patient,theme)
      - location(agent,location)
      - location(patient,location)

# How a situation is put into words for a prompted model. {1} is the first argument.
describe:
  play_game: "{1} plays {2}"
  play_toy: "{1} plays with the {2}"
  win: "{1} wins"
  lose: "{1} loses"
  location: "{1} is in the {2}"
  play_manner: "{1} plays {2}"
  win_manner: "the winner wins {1}"
  hide_n_seek: hide-and-seek
  with_ease: with ease
  with_difficulty: with difficulty
  further instructions: >
    One person beats another if the first wins and the second loses. If such a sentence says where,
    both must be in the very same place.
