# This file tests the contrast between two conditions of an item experiment.
#
# The data have a `response` for each `model`, `item` and `condition`. An effect may vary between
# models and between items, so each has its own term wherever the data repeat its levels. Without
# those terms, more seeds would make any accident of one item significant.

condition_formula <- function(data) {
  cells <- nrow(unique(data[c("item", "condition")]))
  several_items <- cells > 2
  shared_items <- nlevels(data$item) < cells
  terms <- c(
    "condition", "(1|model)",
    if (several_items) c("(1|model:condition)", "(1|item)"),
    if (several_items && shared_items) c("(1|item:condition)", "(1|model:item)")
  )
  reformulate(terms, "response")
}

# Solve the mixed model from its mean squares, which a balanced design allows. This is exact, also
# where variances differ by orders of magnitude and an optimiser would fail.
#
# `parts` are matrices of models by items, and the contrast is the sum of their means. Its variance
# is the between-model term plus the between-item term, minus the residual term that both contain.
# A component that would be negative is 0, as in REML. The degrees of freedom are Satterthwaite's.
from_mean_squares <- function(parts) {
  models <- nrow(parts[[1]])
  by_model <- Reduce(`+`, lapply(parts, rowMeans))
  parts <- Filter(function(part) ncol(part) > 1, parts)
  items <- vapply(parts, ncol, 0L)
  between_models <- var(by_model) / models
  between_items <- vapply(parts, function(part) var(colMeans(part)), 0) / items
  residual_df <- (models - 1) * (items - 1)
  residual <- vapply(parts, function(part) {
    sum((part - outer(rowMeans(part), colMeans(part), `+`) + mean(part))^2) / length(part)
  }, 0) / residual_df
  models_vary <- between_models > sum(residual)
  items_vary <- between_items > residual
  terms <- c(
    models_vary * between_models, items_vary * between_items,
    (1 - models_vary - items_vary) * residual
  )
  data.frame(
    estimate = mean(by_model), se = sqrt(sum(terms)),
    df = max(sum(terms)^2 / sum(terms^2 / c(models - 1, items - 1, residual_df)), 1),
    singular = !all(models_vary, items_vary), converged = TRUE
  )
}

# Fit the mixed model with lme4. This is needed when the conditions share only some of their items.
from_lme4 <- function(data) {
  scale <- sd(data$response)
  data$response <- data$response / scale
  # A variance of 0 is a valid estimate, and not a failure to converge.
  control <- lme4::lmerControl(check.conv.singular = "ignore")
  model <- do.call(lme4::lmer, list(condition_formula(data), data = data, control = control))
  means <- emmeans::emmeans(
    lmerTest::as_lmerModLmerTest(model), "condition",
    lmer.df = "satterthwaite", lmerTest.limit = Inf
  )
  contrast <- contrast_table(pairs(means), "none")
  checks <- model@optinfo$conv
  data.frame(
    estimate = scale * contrast$estimate, se = scale * contrast$se, df = contrast$df,
    singular = lme4::isSingular(model),
    converged = checks$opt == 0 && !any(checks$lme4$code < 0) && isTRUE(contrast$df >= 1)
  )
}

# Python calls this function, which returns the first condition minus the second, with R's warnings.
# A fit that ends in an error counts as not converged, and the error is listed among its warnings.
contrast_conditions <- function(data) {
  data <- as_factors(data)
  sides <- lapply(split(data, data$condition), function(rows) {
    tapply(rows$response, list(rows$model, droplevels(rows$item)), mean)
  })
  shared_items <- intersect(colnames(sides[[1]]), colnames(sides[[2]]))
  warnings <- character()
  keep <- function(condition) warnings <<- c(warnings, trimws(conditionMessage(condition)))
  contrast <- if (length(shared_items) == nlevels(data$item)) {
    from_mean_squares(list(sides[[1]] - sides[[2]]))
  } else if (length(shared_items) == 0) {
    from_mean_squares(list(sides[[1]], -sides[[2]]))
  } else {
    tryCatch(
      withCallingHandlers(from_lme4(data), warning = function(condition) {
        keep(condition)
        invokeRestart("muffleWarning")
      }),
      error = function(condition) {
        keep(condition)
        data.frame(converged = FALSE)
      }
    )
  }
  contrast$formula <- deparse1(condition_formula(data)[[3]])
  contrast$warnings <- paste(unique(warnings), collapse = "; ")
  list(contrast = contrast)
}
