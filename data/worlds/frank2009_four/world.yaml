# The paper's world with a fourth person. Its constraints are quantified, so they cover her as they
# stand: chess still takes two, and the other games two or more.
extends: frank2009

sorts:
  person: [charlie, heidi, sophia, emma]
sets:
  girl: [heidi, sophia, emma]
