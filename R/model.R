# This file builds lme4's model at the optimum that deviance.R finds, and adds the derivatives that
# lmerTest and emmeans need for Satterthwaite's method.
#
# lmerTest differentiates lme4's deviance numerically, which takes hundreds of passes over the data.
# Here the same function is differentiated, from the sufficient statistics of deviance.R.

# Return twice the inverse of a Hessian, without the flat directions of redundant parameters.
parameter_covariance <- function(hessian, tolerance = 1e-8) {
  spectrum <- eigen(hessian, symmetric = TRUE)
  curved <- spectrum$values > tolerance
  directions <- spectrum$vectors[, curved, drop = FALSE]
  2 * directions %*% (t(directions) / spectrum$values[curved])
}

# Return lmerTest's model at `optimum`, which `estimate` has found for this formula by REML.
fit_model <- function(formula, data, optimum) {
  problem <- optimum$problem
  parsed <- lme4::lFormula(formula, data, control = unchecked())
  theta <- unname(optimum$theta[theta_names(parsed$reTrms)])
  fitted <- do.call(lme4::lmer, list(
    formula,
    data = data, start = list(theta = theta), control = unchecked(optimizer = NULL)
  ))
  stopifnot(identical(names(lme4::fixef(fitted)), problem$fixed))

  residual <- sigma(fitted)
  last <- length(theta) + 1 # the parameters are theta, and then sigma as a multiple of its estimate
  deviance <- function(parameters) {
    at <- problem$factorise(parameters[-last])
    variance <- (parameters[last] * residual)^2
    at$log_det + at$squares / variance + problem$n * log(2 * pi * variance)
  }
  covariance <- function(parameters) {
    (parameters[last] * residual)^2 * chol2inv(problem$factorise(parameters[-last])$fixed_root)
  }
  best <- unname(c(optimum$theta, 1))
  # numDeriv's steps are in proportion to each parameter, so near 0 they would measure rounding.
  steps <- list(eps = 0.003, zero.tol = Inf)
  slopes <- numDeriv::jacobian(covariance, best, method.args = steps)
  hessian <- numDeriv::hessian(deviance, best, method.args = steps)

  model <- as(fitted, "lmerModLmerTest")
  model@sigma <- residual
  model@vcov_beta <- as.matrix(vcov(fitted))
  model@vcov_varpar <- parameter_covariance(hessian)
  model@Jac_list <- lapply(seq_len(last), function(k) matrix(slopes[, k], length(problem$fixed)))
  model
}
