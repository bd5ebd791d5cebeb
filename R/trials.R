# This file regresses people's responses on a measure. Python writes the formulas, from codes alone.

# Above this many trials, each evaluation of the likelihood is slow, so fewer of them are made.
MANY_TRIALS <- 50000

fit_trials <- function(data, formula, reml, theta = NULL) {
  for (name in c("subject", "item", "stimulus")) data[[name]] <- factor(data[[name]])
  precision <- if (nrow(data) > MANY_TRIALS) list(xtol_abs = 1e-4, ftol_abs = 1e-4) else list()
  # A variance of 0 is a valid estimate. lmerTest computes the derivatives that are needed.
  control <- lme4::lmerControl(
    optimizer = if (is.null(theta)) "nloptwrap", optCtrl = precision, calc.derivs = FALSE,
    check.conv.singular = "ignore", check.rankX = "silent.drop.cols"
  )
  arguments <- list(as.formula(formula), data = data, REML = reml, control = control)
  do.call(lme4::lmer, c(arguments, if (!is.null(theta)) list(start = list(theta = theta))))
}

# Return the AIC of a fit by maximum likelihood, or NA if there is none.
trial_aic <- function(data, formula, theta = NULL) {
  aic <- tryCatch(AIC(fit_trials(data, formula, FALSE, theta)), error = function(error) NA_real_)
  list(fit = data.frame(aic = aic))
}

# Return the measure's slope by REML, and what the fixed effects predict for each trial.
#
# The degrees of freedom are Satterthwaite's, and the AIC is that of a second fit, by maximum
# likelihood. With many trials there are two shortcuts, and both err against the measure: the
# smallest grouping gives the degrees of freedom, and the AIC is taken at REML's variance ratios.
slope_of_measure <- function(data, formula) {
  model <- fit_trials(data, formula, TRUE)
  is_measure <- names(lme4::fixef(model)) == "measure"
  if (!any(is_measure)) {
    return(list(fit = data.frame(reason = "the covariates already determine the measure")))
  }
  stopifnot(model@optinfo$conv$opt %in% c(0, -4)) # -4: rounding allows no further progress
  many <- nrow(data) > MANY_TRIALS
  df <- if (many) {
    min(lme4::ngrps(model)) - length(is_measure)
  } else {
    lmerTest::contest1D(lmerTest::as_lmerModLmerTest(model), as.numeric(is_measure))$df
  }
  fit <- data.frame(
    slope = lme4::fixef(model)[is_measure], se = sqrt(diag(as.matrix(vcov(model))))[is_measure],
    df = max(df, 1), aic = trial_aic(data, formula, if (many) model@theta)$fit$aic,
    singular = lme4::isSingular(model), reason = ""
  )
  fixed <- lme4::getME(model, "X") %*% lme4::fixef(model)
  list(fit = fit, trials = data.frame(fitted = as.vector(fixed)))
}

# Python calls this function. R's warnings, and any error, are returned with the fit.
regress_trials <- function(data, formula) {
  warnings <- character()
  keep <- function(condition) warnings <<- c(warnings, trimws(conditionMessage(condition)))
  result <- tryCatch(
    withCallingHandlers(slope_of_measure(data, formula), warning = function(condition) {
      keep(condition)
      invokeRestart("muffleWarning")
    }),
    error = function(condition) {
      keep(condition)
      list(fit = data.frame(reason = "the mixed model could not be fitted"))
    }
  )
  result$fit$warnings <- paste(unique(warnings), collapse = "; ")
  result
}
