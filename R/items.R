# Tukey contrasts between the conditions of an item experiment.

# An effect may vary between models and between items, so each has its own term wherever the data
# repeat its levels. Without those terms, more seeds would make any accident of one item significant.
condition_formula <- function(data) {
  repeats <- function(...) anyDuplicated(data[c(...)]) > 0
  cells <- nrow(unique(data[c("item", "condition")]))
  several_items <- cells > nlevels(data$condition)
  shared_items <- nlevels(data$item) < cells
  terms <- c(
    "condition", "(1|model)",
    if (repeats("model", "condition")) "(1|model:condition)",
    if (several_items) "(1|item)",
    if (several_items && shared_items) "(1|item:condition)",
    if (several_items && shared_items) "(1|model:item)"
  )
  reformulate(terms, "response")
}

contrast_conditions <- function(data) {
  fit <- function(data) {
    formula <- condition_formula(data)
    # A variance at 0 is a fine estimate here, and no reason to warn.
    control <- lme4::lmerControl(check.conv.singular = "ignore")
    model <- lmerTest::as_lmerModLmerTest(
      do.call(lme4::lmer, list(formula, data = data, control = control))
    )
    means <- emmeans::emmeans(model, "condition", lmer.df = "satterthwaite", lmerTest.limit = Inf)
    table <- contrast_table(pairs(means), "tukey")
    table$formula <- deparse1(formula[[3]])
    table
  }
  warnings <- character()
  keep <- function(warning) {
    warnings <<- c(warnings, conditionMessage(warning))
    invokeRestart("muffleWarning")
  }
  tryCatch(
    {
      table <- withCallingHandlers(fit(as_factors(data)), warning = keep)
      table$warnings <- paste(unique(warnings), collapse = "; ")
      list(contrasts = table, notes = data.frame(error = ""))
    },
    error = function(error) list(notes = data.frame(error = conditionMessage(error)))
  )
}
