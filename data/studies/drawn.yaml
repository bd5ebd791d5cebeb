# This study tests the networks of `exact`, and two pretrained language models, on splits that nobody
# chose. Its size and its claims were fixed before it ran.
# The question heads the report.
question: Does the ranking of the networks survive tests that nobody chose, and does pretraining help?
decided_by: # the claims from which the report computes its answer
  questions:
    Does the ranking survive?:
      - RoPE beats the recurrent networks on Atoms
      - RoPE beats the recurrent networks on Roles
    Does pretraining help?:
      - Pretraining helps distilgpt2 on Atoms
      - Pretraining helps distilgpt2 on Roles
      - Pretraining helps MiniLM on Atoms
      - Pretraining helps MiniLM on Roles
seed: 2027 # so that no space repeats one of `exact`
sampling: {exact: false} # draw situations by Markov chains, as `exact` does
space: {kind: situations, units: 150} # a vector has a truth value for each of 150 real situations
seeds: 20 # models for each network
spaces: 20 # each seed gets its own choice of situations
splits: drawn # and its own held-out sentences, as the world's tests.yaml describes them
networks:
  bag: {label: Bag of words, family: bag_of_words, loss: cross_entropy, epochs: 100}
  gpt: &gpt
    label: distilgpt2
    family: pretrained
    model: distilbert/distilgpt2
    revision: 2290a62682d06624634c1f46a6ad5be0f47f38aa
    pooling: mean
    loss: cross_entropy
    epochs: 40
    preprocessing: standardise # this and the rates were chosen as docs/questions.md says
    peak_rate: 3e-3
  # All seeds of a control share one draw of random weights.
  gpt_random: {<<: *gpt, label: Untrained distilgpt2, random_weights: true, weights_seed: 0}
  minilm: &minilm
    <<: *gpt
    label: MiniLM
    model: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  minilm_random:
    {<<: *minilm, label: Untrained MiniLM, random_weights: true, weights_seed: 0, peak_rate: 1e-2}
architectures: [srn, gru, abspe, rope, bag, gpt, gpt_random, minilm, minilm_random]
entities: [false] # learn truth conditions only
training: {loss: mse} # the mean squared error, as in `exact`
claims: data/studies/claims/drawn.yaml # the claims to judge
statistics: {method: replicates, selection: false} # the claims decide, so there is no search
archive_every: 25 # keeps the archive small
