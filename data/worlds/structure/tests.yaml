# Each test scores only sentences that no other holds out, so that a failure has one cause. It scores
# a random share of those, which keeps the scores small.
groups:
  depth:
    label: Depth
    description: a relative clause within another, where training has them only side by side
    hold_out: {1: &nested {deeper_than: {Relative: 1}}}
    evaluate: {<<: *nested, random_share: 0.35}
    exclusive: true
  combination:
    label: Combination
    description: sentences with both "every" and "not", which training never has together
    hold_out: {1: &both {words: [every, not]}}
    evaluate: {<<: *both, random_share: 0.8}
    exclusive: true
  role:
    label: Role
    description: the name "ann" as an object, which training has only as a subject
    hold_out: {1: &object {object: ann}}
    evaluate: {<<: *object, random_share: 0.45}
    exclusive: true
  control:
    label: Control
    description: a random share of the other sentences
    hold_out: {1: {random_share: 0.08}}
    evaluate: {random_share: 0.11} # with some training sentences
    exclusive: true

# There are few of these, so training shows them more often.
repeat:
  simple: {without: [that], times: 4}
