# This file regresses people's responses on a measure. Python writes the formulas, from codes alone.

# Above this many trials, each evaluation of the likelihood is slow, so fewer of them are made.
MANY_TRIALS <- 50000

GROUPS <- c("subject", "item", "stimulus")

# Return an optimiser that searches over sqrt(levels) * log(1 + theta^2 * trials / levels).
#
# On that scale the deviance is nearly quadratic, and about equally curved for every term, so few
# steps are needed. On theta's own scale it is flat at 0, and a short search can get stuck there.
quick_optimiser <- function(levels, trials) {
  to_theta <- function(x) sqrt(expm1(pmax(x, 0) / sqrt(levels)) * levels / trials)
  function(fn, par, lower, upper, control) {
    found <- minqa::bobyqa(
      sqrt(levels) * log1p(par^2 * trials / levels), function(x) fn(to_theta(x)),
      lower = 0, control = list(rhobeg = 5, rhoend = 0.01, npt = 2 * length(par) + 1)
    )
    theta <- to_theta(found$par)
    # The last evaluation leaves the model at the optimum.
    list(par = theta, fval = fn(theta), conv = found$ierr, message = found$msg)
  }
}

if_converged <- function(model) {
  # The code -4 means that rounding allows no further progress.
  if (!model@optinfo$conv$opt %in% c(0, -4)) stop("the optimiser did not converge")
  model
}

# `start` has each group's intercept's standard deviation, relative to the residual one.
fit_trials <- function(data, formula, reml, start = NULL) {
  data[GROUPS] <- lapply(data[GROUPS], factor)
  # A variance of 0 is a valid estimate. lmerTest computes the derivatives that are needed.
  control <- lme4::lmerControl(
    calc.derivs = FALSE, check.conv.singular = "ignore", check.rankX = "silent.drop.cols"
  )
  arguments <- list(as.formula(formula), data = data, REML = reml, control = control)
  if (nrow(data) <= MANY_TRIALS) {
    return(if_converged(do.call(lme4::lmer, arguments)))
  }
  parsed <- do.call(lme4::lFormula, arguments)
  deviance <- do.call(lme4::mkLmerDevfun, parsed)
  terms <- parsed$reTrms$cnms
  theta <- if (!is.null(start)) unname(ifelse(terms == "(Intercept)", start[names(terms)], 0.1))
  optimum <- lme4::optimizeLmer(
    deviance, quick_optimiser(unname(parsed$reTrms$nl[names(terms)]), nrow(data)),
    start = theta, calc.derivs = FALSE, restart_edge = FALSE, boundary.tol = 0
  )
  if_converged(lme4::mkMerMod(environment(deviance), optimum, parsed$reTrms, parsed$fr))
}

# Python calls this function for the model without the measure. It returns the AIC, or NA if there
# is no fit, and what `fit_trials` takes as its `start`.
without_measure <- function(data, formula) {
  fit <- data.frame(aic = NA_real_, subject = 1, item = 1, stimulus = 1)
  try(silent = TRUE, {
    model <- fit_trials(data, formula, FALSE)
    fit[c("aic", names(model@cnms))] <- as.list(c(AIC(model), model@theta))
  })
  list(fit = fit)
}

# A grouping loses one degree of freedom to the measure, and one to each fixed effect that is
# constant within its levels.
fewest_df <- function(model, is_measure) {
  fixed <- lme4::getME(model, "X")
  min(sapply(lme4::getME(model, "flist"), function(group) {
    varies <- colSums(fixed != fixed[match(group, group), , drop = FALSE]) > 0
    nlevels(group) - sum(is_measure | !varies)
  }))
}

# Return the measure's slope by REML, and what the fixed effects predict for each trial.
#
# The degrees of freedom are Satterthwaite's, and the AIC is that of a second fit, by maximum
# likelihood. With many trials there are two shortcuts, and both err against the measure: the
# smallest grouping gives the degrees of freedom, and the AIC is taken at REML's variance ratios.
slope_of_measure <- function(data, formula, start) {
  model <- fit_trials(data, formula, TRUE, start)
  is_measure <- names(lme4::fixef(model)) == "measure"
  if (!any(is_measure)) {
    return(list(fit = data.frame(reason = "the covariates already determine the measure")))
  }
  many <- nrow(data) > MANY_TRIALS
  df <- if (many) {
    fewest_df(model, is_measure)
  } else {
    lmerTest::contest1D(lmerTest::as_lmerModLmerTest(model), as.numeric(is_measure))$df
  }
  aic <- if (many) {
    deviance(model, REML = FALSE) + 2 * attr(logLik(model), "df")
  } else {
    AIC(fit_trials(data, formula, FALSE))
  }
  fit <- data.frame(
    slope = lme4::fixef(model)[is_measure], se = sqrt(diag(as.matrix(vcov(model))))[is_measure],
    df = max(df, 1), aic = aic, singular = lme4::isSingular(model), reason = ""
  )
  fixed <- lme4::getME(model, "X") %*% lme4::fixef(model)
  list(fit = fit, trials = data.frame(fitted = as.vector(fixed)))
}

# Python calls this function, with a starting value for each group. R's warnings, and any error,
# are returned with the fit.
regress_trials <- function(data, formula, ...) {
  start <- setNames(c(...), GROUPS)
  warnings <- character()
  keep <- function(condition) warnings <<- c(warnings, trimws(conditionMessage(condition)))
  result <- tryCatch(
    withCallingHandlers(slope_of_measure(data, formula, start), warning = function(condition) {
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
