# This file regresses people's responses on a measure. The formulas hold only checked names.

# `method` is "reml", "ml" or "logistic". A variance of 0 is a valid estimate.
fit_trials <- function(data, formula, method, optimizer = "nloptwrap") {
  arguments <- list(as.formula(formula), data = data)
  checks <- list(check.conv.singular = "ignore", check.rankX = "silent.drop.cols")
  model <- if (method == "logistic") {
    # Without `calc.derivs`, lme4 would take its standard errors in another way from many trials.
    control <- do.call(lme4::glmerControl, c(checks, optimizer = "bobyqa", calc.derivs = TRUE))
    do.call(lme4::glmer, c(arguments, list(family = "binomial", control = control)))
  } else {
    # lmerTest computes the derivatives that are needed.
    control <- do.call(lme4::lmerControl, c(checks, optimizer = optimizer, calc.derivs = FALSE))
    do.call(lme4::lmer, c(arguments, list(REML = method == "reml", control = control)))
  }
  # The code -4 means that rounding allows no further progress.
  found <- model@optinfo$conv
  if (!found$opt %in% c(0, -4) || (any(found$lme4$code < 0) && !lme4::isSingular(model))) {
    stop("the optimiser did not converge")
  }
  model
}

# Return lmerTest's model. lme4's usual optimiser can stall where a variance is near 0, which makes
# the slope too certain. lmerTest then warns, and lme4's slower optimiser is tried as well.
fit_linear <- function(data, formula, method) {
  model <- fit_trials(data, formula, method)
  tryCatch(lmerTest::as_lmerModLmerTest(model), warning = function(condition) {
    again <- fit_trials(data, formula, method, optimizer = "bobyqa")
    lmerTest::as_lmerModLmerTest(if (logLik(again) > logLik(model)) again else model)
  })
}

# Python calls this function for the model without the measure. The AIC is NA if there is no fit.
aic_of_trials <- function(data, formula, method) {
  aic <- tryCatch(
    suppressWarnings(AIC(fit_trials(data, formula, sub("reml", "ml", method)))),
    error = function(condition) NA_real_
  )
  list(fit = data.frame(aic = aic))
}

# Return the slope of each term that has a tested predictor, and what the fixed effects predict.
#
# A linear model has Satterthwaite's degrees of freedom, and a logistic one has Wald's test.
slopes_of_trials <- function(data, formula, method, tested) {
  fixed <- terms(reformulas::nobars(as.formula(formula)))
  design <- model.matrix(fixed, data)
  uses <- attr(fixed, "factors")
  uses <- colSums(uses[rownames(uses) %in% tested, , drop = FALSE])
  is_tested <- attr(design, "assign") %in% which(uses > 0)
  if (qr(design)$rank < qr(design[, !is_tested])$rank + sum(is_tested)) {
    return(list(fit = data.frame(reason = "the other predictors already determine the measure")))
  }
  logistic <- method == "logistic"
  model <- if (logistic) fit_trials(data, formula, method) else fit_linear(data, formula, method)
  table <- coef(summary(model))[colnames(design)[is_tested], , drop = FALSE]
  aic <- if (method == "reml") aic_of_trials(data, formula, method)$fit$aic else AIC(model)
  fitted <- as.vector(lme4::getME(model, "X") %*% lme4::fixef(model))
  list(
    fit = data.frame(aic = aic, singular = lme4::isSingular(model), reason = ""),
    slopes = data.frame(
      term = rownames(table), slope = table[, 1], se = table[, 2],
      df = if (logistic) Inf else pmax(table[, "df"], 1)
    ),
    trials = data.frame(fitted = if (logistic) plogis(fitted) else fitted)
  )
}

# Python calls this function, with the names of the tested predictors. R's warnings, and any error,
# are returned with the fit.
regress_trials <- function(data, formula, method, ...) {
  warnings <- character()
  keep <- function(condition) warnings <<- c(warnings, trimws(conditionMessage(condition)))
  tested <- c(...)
  result <- tryCatch(
    withCallingHandlers(
      slopes_of_trials(data, formula, method, tested),
      warning = function(condition) {
        keep(condition)
        invokeRestart("muffleWarning")
      }
    ),
    error = function(condition) {
      keep(condition)
      list(fit = data.frame(reason = "the mixed model could not be fitted"))
    }
  )
  result$fit$warnings <- paste(unique(warnings), collapse = "; ")
  result
}
