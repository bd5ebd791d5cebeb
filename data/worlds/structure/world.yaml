# Two girls stand in a row, and face two boys. Each child may sing, may smile, and either watches
# or ignores each child opposite. These 16 choices are independent, which gives 65,536 situations.
sorts:
  child: [ann, bea, carl, dan]
sets:
  girl: [ann, bea]
  boy: [carl, dan]
predicates:
  sing: [child]
  smile: [child]
  watch: [child, child]
  ignore: [child, child]
hard:
  one watches or ignores just the other row: (watch(x,y) | ignore(x,y)) <-> (girl(x) <-> boy(y))
  but never both: -(watch(x,y) & ignore(x,y))
roles: [object] # the name that is an object, by which tests.yaml finds a word in a new role
max_words: 11
describe:
  sing: "{1} sings"
  smile: "{1} smiles"
  watch: "{1} watches {2}"
  ignore: "{1} ignores {2}"
