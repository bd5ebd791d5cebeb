# This study repeats `readouts` on the 2026 paper's own two splits, so that its Basic test has a
# figure. Its size and its claims were fixed before it ran.
extends: readouts # the same networks and training
question: How much of the difficulty of the paper's tests lies in the readout? # heads the report
decided_by: # the claims from which the report computes its answer
  questions:
    Does reading the situation help with new facts?:
      - Reading situations helps the SRN on Basic
      - Reading situations helps the GRU on Basic
      - Reading situations helps RoPE on Basic
    Does it help with words in new roles?: Reading situations helps the three encoders on Sentence
    Does it remove the GRU's difficulty with new facts?: The GRU reader has little gap on Basic
    Does it reverse the ranking of the GRU and RoPE?:
      - With units, RoPE beats the GRU on Basic
      - With situations, the GRU beats RoPE on Basic
seed: 2029 # so that no model or space repeats one of the pilot, or of `readouts`
seeds: 5 # models for each network and split, each seed in a space of its own
splits: [1, 2]
claims: data/studies/claims/readouts_fixed.yaml # the claims to judge
