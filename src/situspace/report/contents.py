"""These tables give the order of the page, and the items' numbers in the 2026 paper."""

# The first figure that a study has opens its page.
MAIN_RESULTS = (
    *("figure_summary", "table_summary", "figure_conditions", "table_example", "table_learning"),
    *("table_effects", "table_findings", "table_tests", "table_left_out", "table_conditions"),
    *("table_contrasts", "figure_human_means", "table_human_means", "table_human_rows"),
    *("table_human_slopes", "figure_human_slopes", "figure_human_fit", "figure_conditions_all"),
    *("figure_words", "figure_probes", "table_truth_values", "figure_learning_curve"),
    *("table_probabilities", "figure_comparison"),
)
# An entry with one figure for each network has seven numbers, which begin at the one given here.
NUMBERED = {
    "table_01": "table_scores",
    "table_01_shortfall": "table_shortfall",
    "table_02": "table_modifiers",
    "table_02_shortfall": "table_modifiers_shortfall",
    "table_03": "table_networks",
    "table_04": "table_schedules",
    "table_05": "table_training_settings",
    "table_06": "table_splits",
    "table_07": "table_vocabulary",
    "table_08": "table_constructions",
    "table_09": "table_general_words",
    "table_10": "table_test_sentences",
    "table_11": "table_modifiers_first_groups",
    "table_12": "table_modifiers_other_groups",
    "table_13": "table_observations",
    "table_14": "table_competitors",
    "table_15": "table_competitors_by_phase",
    "table_16": "table_scores_by_model",
    "table_17": "table_descriptives_test",
    "table_18": "table_descriptives_train",
    "table_19": "table_anova",
    "table_19_shortfall": "table_anova_shortfall",
    "table_20": "table_wins",
    "table_21": "table_within_family",
    "table_22": "table_last_group",
    "table_23": "table_entity_tests",
    "table_24": "table_entity_effects",
    "figure_01": "figure_scores",
    "figure_02": "figure_scores_follow_ups",
    "figure_03": "figure_training",
    "figure_10": "figure_modifiers",
    "figure_11": "figure_modifiers_gru",
    "figure_12": "figure_modifiers_follow_ups",
    "figure_13": "figure_gap",
    "figure_20": "figure_competitors",
    "figure_21": "figure_competitors_by_phase",
    "figure_22": "figure_distributions_test",
    "figure_23": "figure_distributions_train",
    "figure_24": "figure_learning_rates",
    "figure_25": "figure_epochs",
}
# Of the paper's items, the page of any other world has only these.
_IN_EVERY_WORLD = {
    *("table_modifiers", "table_networks", "table_splits", "table_anova", "table_wins"),
    *("table_entity_effects", "figure_scores", "figure_training"),
}
PAPERS_ONLY = {*NUMBERED.values(), "table_gap"} - _IN_EVERY_WORLD
# An item that is not listed here comes last.
ORDER = (
    *MAIN_RESULTS,
    *("table_probes", "table_conditions_language", "table_advantage", "table_fidelity"),
    "figure_course",
    *NUMBERED.values(),
    *("table_gap", "table_formulas", "table_comparison", "table_draws", "table_floors"),
    *("table_leakage", "table_spaces", "table_training"),
)
