# This file fits the mixed model of one group and phase, and computes its ANOVA and contrasts.

as_factors <- function(data) {
  # Levels keep the order of the rows, so the locale's collation plays no part.
  for (name in setdiff(names(data), "response")) {
    data[[name]] <- factor(data[[name]], unique(data[[name]]))
  }
  data
}

anova_table <- function(model) {
  table <- anova(model, type = 3, ddf = "Satterthwaite")
  data.frame(
    effect = rownames(table), F = table$`F value`, num_df = as.numeric(table$NumDF),
    den_df = table$DenDF, p = table$`Pr(>F)`
  )
}

contrast_table <- function(contrasts, adjust, ...) {
  table <- as.data.frame(summary(contrasts, infer = TRUE, adjust = adjust, ...))
  names(table)[names(table) == "SE"] <- "se"
  renamed <- c(t.ratio = "t", p.value = "p", lower.CL = "lower", upper.CL = "upper")
  names(table)[match(names(renamed), names(table))] <- renamed
  table[] <- lapply(table, function(column) if (is.factor(column)) as.character(column) else column)
  as.data.frame(as.list(table))
}

# Return Tukey contrasts between architectures, overall and within each level of `by`.
pairwise_table <- function(grid, by) {
  within <- function(factor) {
    table <- contrast_table(pairs(emmeans::emmeans(grid, "arch", by = factor)), "tukey")
    table$condition <- if (is.null(factor)) "all" else table[[factor]]
    table$first <- sub(" - .*", "", table$contrast)
    table$second <- sub(".* - ", "", table$contrast)
    table[setdiff(names(table), factor)]
  }
  do.call(rbind, c(list(within(NULL)), lapply(by, within)))
}

# Return the contrasts between objectives, such as with entities minus without. They are given
# overall, and also for each architecture if the model has that interaction.
entity_table <- function(grid, by_architecture) {
  effect <- function(by) pairs(emmeans::emmeans(grid, "entity", by = by), reverse = TRUE)
  several <- length(grid@levels$entity) > 2
  overall <- cbind(contrast_table(effect(NULL), if (several) "mvt" else "none"), arch = "all")
  if (!by_architecture) {
    return(overall)
  }
  rbind(overall, contrast_table(effect("arch"), "mvt", by = NULL))
}

# Stop with an error that is reported as a fact about the data, and not as a failure.
unsupported <- function(...) stop(errorCondition(paste0(...), class = "unsupported"))

require_support <- function(data, formula) {
  constant <- setdiff(all.vars(formula)[-1], varies(data, names(data)))
  if (length(constant)) {
    unsupported("its formula has `", constant[1], "`, which takes one value in this study")
  }
  for (bar in reformulas::findbars(formula)) {
    if (!anyDuplicated(level_numbers(data, bar))) {
      unsupported("a random effect has a level for every score, so it needs more networks or seeds")
    }
  }
}

# Return the standard deviation of each column of each random term, named as in the formula.
variance_table <- function(model) {
  bars <- reformulas::findbars(formula(model))
  columns <- lme4::getME(model, "cnms")
  covariances <- lme4::VarCorr(model)
  rows <- lapply(bars, function(bar) {
    slopes <- colnames(model.matrix(as.formula(call("~", bar[[2]])), model.frame(model)[1, ]))
    index <- which(names(columns) == deparse1(bar[[3]]) & vapply(columns, identical, NA, slopes))[1]
    data.frame(
      term = gsub(" ", "", paste0("(", deparse1(bar), ")")), column = slopes,
      sd = unname(attr(covariances[[index]], "stddev"))
    )
  })
  do.call(rbind, c(rows, list(data.frame(term = "Residual", column = "", sd = sigma(model)))))
}

analyse <- function(data, pinned, paper, select, correlate, alpha) {
  base <- if (paper && select) base_random_effects(data) else design_random_effects(data)
  require_support(data, model_formula(if (nzchar(pinned)) pinned else base))
  blocks <- design_blocks(data)
  chosen <- if (nzchar(pinned)) {
    list(terms = pinned, start = "")
  } else if (select) {
    select_terms(data, blocks, base, alpha, correlate)
  } else {
    list(terms = c(full_fixed_effects(data), base), start = "")
  }
  optimum <- estimate(model_formula(chosen$terms), blocks, reml = TRUE)
  if (!optimum$converged) unsupported("the search for its variances did not converge")
  model <- fit_model(model_formula(chosen$terms), data, optimum)
  results <- list(selection = data.frame(
    formula = paste(chosen$terms, collapse = " + "), start = chosen$start,
    singular = optimum$singular, singular_in_lme4 = lme4::isSingular(model), aic = AIC(model)
  ))
  results$variances <- variance_table(model)
  effects <- attr(terms(model), "term.labels")
  if (length(effects) == 0) {
    return(results)
  }
  results$anova <- anova_table(model)
  if (!paper) {
    return(results)
  }
  # Above its limit emmeans would switch to asymptotic degrees of freedom without a word.
  grid <- emmeans::ref_grid(model, data = data, lmer.df = "satterthwaite", lmerTest.limit = Inf)
  if ("arch" %in% effects) results$pairwise <- pairwise_table(grid, intersect("entity", effects))
  if ("entity" %in% effects) {
    results$entity_effects <- entity_table(grid, any(c("arch:entity", "entity:arch") %in% effects))
  }
  results
}

# Python calls this function, which returns a list of data frames. `pinned` is a formula's
# right-hand side, or "" to choose one. Only the paper's method takes its contrasts from the model.
# The data frame `notes` holds R's warnings, any reason why the data cannot support the model, and
# any other error.
analyse_scores <- function(data, pinned, paper, select, correlate, alpha, seed) {
  old <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(old))
  emmeans::emm_options(msg.interaction = FALSE, msg.nesting = FALSE)
  set.seed(seed)
  warnings <- character()
  record <- function(restart) {
    function(condition) {
      warnings <<- c(warnings, trimws(conditionMessage(condition)))
      invokeRestart(restart)
    }
  }
  error <- reason <- ""
  results <- tryCatch(
    withCallingHandlers(
      analyse(as_factors(data), pinned, paper, select, correlate, alpha),
      warning = record("muffleWarning"), message = record("muffleMessage")
    ),
    unsupported = function(condition) {
      reason <<- conditionMessage(condition)
      list()
    },
    error = function(condition) {
      error <<- conditionMessage(condition)
      list()
    }
  )
  results$notes <- data.frame(warnings = paste(unique(warnings), collapse = "; "), reason, error)
  results
}
