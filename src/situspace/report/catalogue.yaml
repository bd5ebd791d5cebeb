# Every table and figure, in the order of the page. `maker` is a function in this package, called
# with `arguments`; a value like $main is a list that catalogue.py draws from the study. `needs`
# names tables of the run, `spaces`, and fitted cells as response:phase. `requires` names conditions
# there. An item with a number is shown for the paper's world, and for any other if it is `named`.

figure_summary:
  title: How well the networks understand sentences that they have never seen
  caption: >-
    Means over seeds, with 95% intervals. At 0, a sentence changes no belief. The dashed line is an
    interpreter that outputs each sentence's truth conditions exactly.
  maker: general.summary_figures.summary
  needs: scores
  first: true
table_summary:
  title: Held-out advantage, at a glance
  caption: Scores are averaged within each model first.
  maker: general.summary_tables.summary
  needs: scores
  first: true
figure_conditions:
  title: The conditions at the critical word
  caption: Means with 95% intervals over seeds. Each tick is one model.
  maker: general.item_figures.conditions
  <<: &of_items {needs: measures, requires: items, any_split: true, first: true}
table_learning:
  title: How well the training sentences were learnt
  caption: >-
    The comprehension score of each sentence's meaning from the output at its last word, weighted by
    frequency, with a 95% interval over seeds.
  maker: general.summary_tables.learning
  needs: scores sentences
  requires: whole
  any_split: true
  first: true
table_effects:
  title: Effects, and the share of models that show each
  caption: >-
    Each effect is a contrast within one model. It holds if the 95% interval over seeds lies wholly
    in the claimed range, and does not if it lies wholly outside. That is about these very items; the
    contrasts between conditions also allow for other items like them, and so are less certain.
  maker: general.item_tables.effects
  <<: *of_items
  needs: measures spaces
  requires: item_claims
table_findings:
  title: Claims and verdicts
  caption: >-
    Each claim is a contrast of mean scores, with a 95% interval over seeds. It holds if the
    interval lies wholly in the claimed range, and does not if it lies wholly outside. Where a
    verdict pools several networks, the last column names those that do not show it by themselves.
  maker: general.finding_tables.findings
  needs: scores novelty
  first: true
table_tests:
  title: What each test can show
  caption: >-
    Counts are for one split. A target is the vector that a network should output, and is novel if
    training has neither its meaning nor that vector. The baseline without word order is a bag of
    words with one hidden layer.
  maker: general.audit_tables.tests
  needs: scores novelty floors
  first: true
table_conditions:
  title: The network's measures at the critical word
  caption: &with_margin Means over seeds. After each, ± is half of its 95% interval.
  maker: general.item_tables.conditions
  arguments: {of_network: true}
  <<: *of_items
table_contrasts:
  title: Contrasts between conditions
  caption: >-
    At the critical word, from a mixed model of each pair of conditions. Where an experiment has
    several pairs, p is adjusted by Holm's method and the 95% limits by Bonferroni's.
  maker: general.item_tables.contrasts
  <<: *of_items
  needs: statistics/item_contrasts
  requires: conditions_of_items
figure_words:
  title: Word by word
  caption: Items are aligned at the critical word, which is shaded, and not at their start. Whiskers are 95% intervals over seeds.
  maker: general.item_figures.words
  <<: *of_items
figure_probes:
  title: What is inferred at each word
  caption: A probe scores 1 where it is entailed, −1 where it is ruled out, and 0 where nothing has changed.
  maker: general.item_figures.probes
  <<: *of_items
  requires: probes
table_probes:
  title: The probes at the critical word
  caption: Inference scores, with 95% intervals over seeds.
  maker: general.item_tables.probes
  <<: *of_items
  requires: probes
  first: false
table_conditions_language:
  title: The language's measures at the critical word
  caption: *with_margin
  maker: general.item_tables.conditions
  arguments: {of_network: false}
  <<: *of_items
  first: false
table_truth_values:
  title: Held-out truth values
  caption: >-
    The share of situations in which the output has the right truth value, balanced between true and
    false, and the share of sentences that are right in all of them. ± is half of a 95% interval.
  maker: general.summary_tables.truth_values
  needs: scores
  requires: binary
  first: true
figure_learning_curve:
  title: Learning curves
  caption: Means with 95% intervals over seeds. Each line is named after its largest network.
  maker: general.summary_figures.learning_curve
  needs: scores
  requires: fractions
  first: true
table_fidelity:
  title: How faithful the space is
  caption: >-
    A lost sentence is consistent, but has no weight in any unit. Entailments from an evaluated
    meaning to a literal are false if only the space has them, and missed if only the world does.
    r compares the probabilities of atoms, and of pairs, with the world's.
  maker: general.summary_tables.fidelity
  needs: fidelity
  any_split: true
figure_course:
  title: The course of training
  caption: Means over seeds, in a band from the lowest model to the highest.
  maker: general.summary_figures.course
  needs: histories
  requires: whole
  any_split: true
figure_comparison:
  title: This study against the paper
  caption: >-
    Held-out advantage of each architecture, entity condition and group. Whiskers are standard
    deviations over seeds, and the band is 0.1 either side of equality.
  maker: paper2026.overview_figures.comparison
  needs: scores
  requires: reference
  first: true
table_01: &table_01
  title: Held-out advantage
  caption: &by_observation Every scored sentence of every model counts once.
  maker: paper2026.score_tables.by_group
  needs: scores
  arguments: {architectures: $main}
table_01_shortfall:
  <<: *table_01
  title: Held-out shortfall from the perfect interpreter
  arguments: {architectures: $main, response: shortfall}
table_02: &table_02
  title: Held-out advantage by modifier
  caption: &by_model Scores are averaged within each model first.
  maker: paper2026.score_tables.by_modifier
  needs: scores
  arguments: {architectures: $main, response: advantage}
  named: table_modifiers
table_02_shortfall:
  <<: *table_02
  named: null
  title: Held-out shortfall by modifier
  arguments: {architectures: $main, response: shortfall}
figure_01: &figure_01
  title: Described and competing scores
  caption: >-
    Held-out sentences. Whiskers are standard errors over the models' means. Black lines mark the
    perfect interpreter, which falls short of ±1 where the vectors are fuzzy.
  maker: paper2026.bar_figures.by_group
  needs: scores
  arguments: {architectures: $main}
  named: figure_scores

table_03:
  title: Networks
  caption: Parameters are counted without and with entity outputs.
  maker: paper2026.setup_tables.networks
  needs: corpus space
  named: table_networks
  any_split: true
table_04:
  title: Learning rates
  caption: Each network's schedule.
  maker: paper2026.setup_tables.schedules
  any_split: true
table_05:
  title: Training
  caption: Settings that all networks share.
  maker: paper2026.setup_tables.training
  any_split: true
table_06:
  title: Sentences in each split
  caption: Only consistent sentences are used. A network with a fraction sees that share of them.
  maker: paper2026.setup_tables.datasets
  named: table_splits
  needs: corpus
table_07:
  title: Vocabulary
  caption: Words by the grammar's categories; = joins synonyms.
  maker: paper2026.setup_tables.vocabulary
  any_split: true
table_08:
  title: Modifiers by construction
  caption: The sorts that may fill each modifier.
  maker: paper2026.setup_tables.constructions
  any_split: true
  needs: corpus
table_09:
  title: General words
  caption: Each is true of any of these entities.
  maker: paper2026.setup_tables.general_words
  any_split: true
  needs: corpus
table_10:
  title: Held-out test sentences
  caption: The first split's, inconsistent ones included; then how many the splits evaluate.
  maker: paper2026.setup_tables.test_sentences
  needs: sentences
table_11:
  title: Held-out advantage by modifier, first groups
  caption: *by_observation
  maker: paper2026.score_tables.by_architecture_and_modifier
  needs: scores
  arguments: {architectures: $main, groups: $first_groups, by_model: false}
table_12:
  title: Held-out advantage by modifier, other groups
  caption: *by_model
  maker: paper2026.score_tables.by_architecture_and_modifier
  needs: scores
  arguments: {architectures: $all, groups: $other_groups, by_model: true}
  requires: groups
table_13:
  title: Evaluated sentences and models
  caption: Each model scores every sentence.
  maker: paper2026.design_tables.observations
  needs: sentences
table_14: &table_14
  title: Competitors for each sentence
  caption: A competitor is an atom that could be true, but not together with the sentence.
  maker: paper2026.design_tables.competitor_counts
  needs: sentences competitors
  arguments: {by_phase: false}
table_15:
  <<: *table_14
  title: Competitors for each sentence, by phase
  arguments: {by_phase: true}
table_16:
  title: Held-out advantage, by model
  caption: *by_model
  maker: paper2026.score_tables.by_group
  needs: scores
  arguments: {architectures: $main, by_model: true}
table_17: &table_17
  title: Advantage on held-out sentences
  caption: Means over sentences and over models, without and with entities. SE is over models.
  maker: paper2026.score_tables.descriptives
  needs: scores
  arguments: {phase: test}
table_18:
  <<: *table_17
  title: Advantage on training sentences
  arguments: {phase: train}
table_19: &table_19
  title: Significant effects on the advantage
  caption: Type III tests with Satterthwaite's degrees of freedom.
  maker: paper2026.statistics_tables.anova
  needs: &both advantage:test advantage:train
  named: table_anova
table_19_shortfall:
  <<: *table_19
  named: null
  title: Significant effects on the shortfall, with the same formulas
  needs: shortfall:test shortfall:train
  arguments: {response: shortfall}
table_20:
  title: Wins and losses between architectures
  caption: Significant Tukey contrasts, won–lost.
  maker: paper2026.statistics_tables.dominance
  named: table_wins
  needs: *both
  requires: architectures
table_21:
  title: Contrasts within a family
  caption: Significant Tukey contrasts among recurrent networks, and among the others.
  maker: paper2026.statistics_tables.within_family
  needs: *both
  requires: architectures
table_22:
  title: Contrasts on the last test group
  caption: Held-out Tukey contrasts that involve a recurrent network, without and with entities.
  maker: paper2026.statistics_tables.by_condition
  needs: advantage:test
  requires: architectures
table_23:
  title: Main effect of entities
  caption: Held-out sentences, significant or not.
  maker: paper2026.statistics_tables.entity_tests
  needs: advantage:test
  requires: conditions
table_24:
  title: Entity effects by architecture
  caption: >-
    Significant effects, with minus without entities, mvt-adjusted. A model without that
    interaction gives one pooled effect.
  maker: paper2026.statistics_tables.entity_effects
  named: table_entity_effects
  needs: *both
  requires: conditions
table_gap:
  <<: *table_19
  named: null
  papers_only: true
  title: Significant effects in the generalisation-gap models
  needs: advantage:gap
  arguments: {phases: [gap]}
table_formulas:
  title: The fitted models
  caption: Each cell's formula, with what R said about it.
  maker: paper2026.statistics_tables.formulas
  needs: advantage:test advantage:train advantage:gap
table_comparison:
  title: Cell means beside the paper's
  caption: >-
    Held-out advantage, by model first. SD is over seeds, each averaged over the splits.
    The difference is ours minus the paper's, with Welch's 95% interval over seeds.
  maker: general.finding_tables.comparison
  needs: scores
  requires: reference
table_floors:
  title: Floors and ceiling
  caption: >-
    Held-out advantage of three baselines, the networks, and the perfect interpreter, which outputs
    the target itself. A bag of words cannot see word order; the first is linear. Every scored sentence of every model counts once.
  maker: general.audit_tables.floors
  needs: scores floors
  arguments: {architectures: $main}
table_leakage:
  title: Held-out sentences by what training holds
  caption: >-
    Equivalent: training has a sentence with the same truth conditions. Entailed: it has a stronger
    one. Same vector: it has neither, but the space gives some training sentence the same vector.
    Novel: none of these. Counts are summed over splits, and averaged over spaces. A score is unstable when the sentence or
    its negation has less than one unit's weight in the space.
  maker: general.audit_tables.leakage
  needs: scores novelty
table_spaces:
  title: Variation between spaces
  caption: Held-out means in each space, and their standard deviation.
  maker: general.audit_tables.spaces
  needs: scores
  requires: spaces
table_training:
  title: How training ended
  caption: Medians over models. A swept peak rate is given with the number of models that chose it.
  maker: general.audit_tables.training
  needs: histories

figure_02:
  <<: *figure_01
  title: Described and competing scores, follow-up networks
  arguments: {architectures: $follow_ups}
  requires: follow_ups
  named: null
figure_training: # one for each network; the paper's seven are numbered from here
  numbered_from: 3
  title: Training
  caption: >-
    Means over models, with bands of one standard error. Group curves cover all held-out sentences.
  maker: paper2026.training_figures.trajectories
  needs: histories
figure_10: &figure_10
  title: Scores by modifier
  caption: >-
    Held-out sentences: described scores point up, and competing ones down. Whiskers are standard
    errors over the models' means.
  maker: paper2026.bar_figures.by_modifier
  needs: scores
  arguments: {architectures: $main_but_gru}
  requires: main_but_gru
figure_11:
  <<: *figure_10
  title: Scores by modifier, GRU
  arguments: {architectures: [gru]}
  requires: has_gru
figure_12:
  <<: *figure_10
  title: Scores by modifier, follow-up networks
  arguments: {architectures: $follow_ups}
  requires: follow_ups
figure_gap:
  numbered_from: 13
  papers_only: true
  title: Generalisation gap
  caption: Whiskers are standard errors over the models' means.
  maker: paper2026.bar_figures.gap
  needs: scores
figure_20: &figure_20
  title: Competitors for each sentence
  caption: Counts of evaluated sentences.
  maker: paper2026.overview_figures.competitors
  needs: sentences competitors
  arguments: {by_phase: false}
figure_21:
  <<: *figure_20
  title: Competitors for each sentence, by phase
  arguments: {by_phase: true}
figure_22: &figure_22
  title: Advantage on held-out sentences
  caption: *by_observation
  maker: paper2026.overview_figures.advantages
  needs: scores
  arguments: {phase: test}
figure_23:
  <<: *figure_22
  title: Advantage on training sentences
  arguments: {phase: train}
figure_24:
  title: Learning rates
  caption: A thin line for each model, and their median.
  maker: paper2026.training_figures.learning_rates
  needs: histories
figure_25:
  title: Best epochs
  caption: The epoch whose weights each model keeps.
  maker: paper2026.training_figures.best_epochs
  needs: histories
