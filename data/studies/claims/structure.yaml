# The claims of the study `structure`. docs/questions.md gives the decision rule. Each sentence is
# scored in all the situations of the world.

# Whether the control is solved, and needs word order.
The SRN solves the control:
  response: world_mcc
  needs: &size {seeds: 10, epochs: 80}
  where: {group: control}
  plus: {architecture: srn}
  above: 0.95
The GRU solves the control:
  response: world_mcc
  needs: *size
  where: {group: control}
  plus: {architecture: gru}
  above: 0.95
RoPE solves the control:
  response: world_mcc
  needs: *size
  where: {group: control}
  plus: {architecture: rope}
  above: 0.95
The three networks beat the bag of words on the control:
  response: world_mcc
  needs: *size
  where: {group: control}
  plus: {architecture: [srn, gru, rope]}
  minus: {architecture: bag}
  above: 0

# Whether a new structure is harder than a new sentence.
The SRN is worse on Depth than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: srn}
  plus: {group: control}
  minus: {group: depth}
  above: 0
The GRU is worse on Depth than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: gru}
  plus: {group: control}
  minus: {group: depth}
  above: 0
RoPE is worse on Depth than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: rope}
  plus: {group: control}
  minus: {group: depth}
  above: 0
The SRN is worse on Combination than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: srn}
  plus: {group: control}
  minus: {group: combination}
  above: 0
The GRU is worse on Combination than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: gru}
  plus: {group: control}
  minus: {group: combination}
  above: 0
RoPE is worse on Combination than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: rope}
  plus: {group: control}
  minus: {group: combination}
  above: 0
The SRN is worse on Role than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: srn}
  plus: {group: control}
  minus: {group: role}
  above: 0
The GRU is worse on Role than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: gru}
  plus: {group: control}
  minus: {group: role}
  above: 0
RoPE is worse on Role than on the control:
  response: world_mcc
  needs: *size
  where: {architecture: rope}
  plus: {group: control}
  minus: {group: role}
  above: 0

# The tests differ in their shares of new meanings, so these compare only the sentences to which no
# training sentence is equivalent.
With new meanings, the three networks are worse on Depth than on the control:
  response: world_mcc
  needs: *size
  where: &new {architecture: [srn, gru, rope], status: [entailed, same_vector, novel]}
  plus: {group: control}
  minus: {group: depth}
  above: 0
With new meanings, the three networks are worse on Combination than on the control:
  response: world_mcc
  needs: *size
  where: *new
  plus: {group: control}
  minus: {group: combination}
  above: 0
With new meanings, the three networks are worse on Role than on the control:
  response: world_mcc
  needs: *size
  where: *new
  plus: {group: control}
  minus: {group: role}
  above: 0

# Whether the networks make any use of word order in a new structure.
The SRN beats the bag of words on Depth:
  response: world_mcc
  needs: *size
  where: {group: depth}
  plus: {architecture: srn}
  minus: {architecture: bag}
  above: 0
The GRU beats the bag of words on Depth:
  response: world_mcc
  needs: *size
  where: {group: depth}
  plus: {architecture: gru}
  minus: {architecture: bag}
  above: 0
RoPE beats the bag of words on Depth:
  response: world_mcc
  needs: *size
  where: {group: depth}
  plus: {architecture: rope}
  minus: {architecture: bag}
  above: 0
The SRN beats the bag of words on Combination:
  response: world_mcc
  needs: *size
  where: {group: combination}
  plus: {architecture: srn}
  minus: {architecture: bag}
  above: 0
The GRU beats the bag of words on Combination:
  response: world_mcc
  needs: *size
  where: {group: combination}
  plus: {architecture: gru}
  minus: {architecture: bag}
  above: 0
RoPE beats the bag of words on Combination:
  response: world_mcc
  needs: *size
  where: {group: combination}
  plus: {architecture: rope}
  minus: {architecture: bag}
  above: 0
The SRN beats the bag of words on Role:
  response: world_mcc
  needs: *size
  where: {group: role}
  plus: {architecture: srn}
  minus: {architecture: bag}
  above: 0
The GRU beats the bag of words on Role:
  response: world_mcc
  needs: *size
  where: {group: role}
  plus: {architecture: gru}
  minus: {architecture: bag}
  above: 0
RoPE beats the bag of words on Role:
  response: world_mcc
  needs: *size
  where: {group: role}
  plus: {architecture: rope}
  minus: {architecture: bag}
  above: 0
