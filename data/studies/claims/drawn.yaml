# The claims of the study `drawn`. docs/questions.md gives the decision rule. Atoms corresponds to
# the paper's Basic test, and Roles to its Sentence test.

# The ranking of `exact` survives if the first two claims hold.
RoPE beats the recurrent networks on Atoms:
  response: advantage
  needs: &size {seeds: 20}
  where: {group: atoms}
  plus: {architecture: rope}
  minus: {architecture: &recurrent [srn, gru]}
  above: 0
RoPE beats the recurrent networks on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: rope}
  minus: {architecture: *recurrent}
  above: 0
AbsPE beats the recurrent networks on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: abspe}
  minus: {architecture: *recurrent}
  above: 0
RoPE beats AbsPE on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: rope}
  minus: {architecture: abspe}
  above: 0
RoPE beats AbsPE on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: rope}
  minus: {architecture: abspe}
  above: 0
The GRU is level with the SRN on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: gru}
  minus: {architecture: srn}
  above: -0.05
  below: 0.05

# What the tests can show.
The four networks beat the bag of words on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: &four [srn, gru, abspe, rope]}
  minus: {architecture: bag}
  above: 0
The four networks beat the bag of words on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: *four}
  minus: {architecture: bag}
  above: 0
Atoms is harder than Random for the four networks:
  response: advantage
  needs: *size
  where: {architecture: *four}
  plus: {group: random}
  minus: {group: atoms}
  above: 0
Roles is harder than Random for the four networks:
  response: advantage
  needs: *size
  where: {architecture: *four}
  plus: {group: random}
  minus: {group: roles}
  above: 0

# Pretraining helps a model on a test if it beats its own control there.
Pretraining helps distilgpt2 on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: gpt}
  minus: {architecture: gpt_random}
  above: 0
Pretraining helps distilgpt2 on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: gpt}
  minus: {architecture: gpt_random}
  above: 0
Pretraining helps MiniLM on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: minilm}
  minus: {architecture: minilm_random}
  above: 0
Pretraining helps MiniLM on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: minilm}
  minus: {architecture: minilm_random}
  above: 0
The pretrained models beat the four networks on Atoms:
  response: advantage
  needs: *size
  where: {group: atoms}
  plus: {architecture: &pretrained [gpt, minilm]}
  minus: {architecture: *four}
  above: 0
The pretrained models beat the four networks on Roles:
  response: advantage
  needs: *size
  where: {group: roles}
  plus: {architecture: *pretrained}
  minus: {architecture: *four}
  above: 0
