# The profiled deviance of a mixed model, from sufficient statistics.
#
# This is lme4's own criterion, and the tests hold the two equal. It is much cheaper because every
# model scores every sentence: sentences met by the same models in the same phases share one design
# matrix, so a handful of small blocks stands for all of them.

# Sentences grouped by design: one sentence's rows, the mean response and the scatter about it.
design_blocks <- function(data) {
  data <- data[order(data$sentence, data$model_id), ]
  rows <- split(seq_len(nrow(data)), data$sentence, drop = TRUE)
  cell <- as.integer(data$model_id) * 2L + as.integer(data$phase)
  design <- vapply(rows, function(r) paste(cell[r], collapse = " "), "")
  lapply(unname(split(rows, factor(design, unique(design)))), function(members) {
    response <- matrix(data$response[unlist(members)], ncol = length(members))
    centre <- rowMeans(response)
    list(
      data = data[members[[1]], ], count = length(members),
      mean = centre, scatter = tcrossprod(response - centre)
    )
  })
}

# lme4 orders terms by their number of levels, so parameters are matched by name, not by position.
theta_names <- function(terms) {
  names <- Map(function(group, columns) {
    size <- length(columns)
    paste(group, paste(columns, collapse = ","), seq_len(size * (size + 1) / 2))
  }, names(terms$cnms), terms$cnms)
  make.unique(unlist(names, use.names = FALSE))
}

unchecked <- function(...) {
  lme4::lmerControl(
    check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore", check.nlev.gtr.1 = "ignore",
    check.conv.singular = "ignore", calc.derivs = FALSE, ...
  )
}

deviance_problem <- function(formula, blocks, reml) {
  examples <- do.call(rbind, lapply(blocks, `[[`, "data"))
  parsed <- lme4::lFormula(formula, examples, control = unchecked())
  terms <- parsed$reTrms
  per_sentence <- rep(grepl("sentence", names(terms$cnms)), diff(terms$Gp))
  lambda <- terms$Lambdat
  lambda@x[] <- 1
  touched <- as.matrix(lambda %*% abs(terms$Zt)) > 0
  sizes <- vapply(blocks, function(block) nrow(block$data), 0L)
  columns <- split(seq_len(sum(sizes)), rep(seq_along(blocks), sizes))
  own <- lapply(columns, function(j) which(per_sentence & rowSums(touched[, j, drop = FALSE]) > 0))
  shared <- which(!per_sentence)
  fixed <- length(shared) + seq_len(ncol(parsed$X))
  last <- length(shared) + ncol(parsed$X) + 1
  n <- sum(sizes * vapply(blocks, `[[`, 0L, "count")) - if (reml) length(fixed) else 0
  z <- as.matrix(terms$Zt)

  deviance <- function(theta) {
    lambda@x <- theta[terms$Lind]
    u <- as.matrix(lambda %*% z)
    normal <- diag(as.numeric(seq_len(last) <= length(shared)), last)
    log_det <- 0
    for (k in seq_along(blocks)) {
      block <- blocks[[k]]
      j <- columns[[k]]
      design <- cbind(t(u[shared, j, drop = FALSE]), parsed$X[j, , drop = FALSE], block$mean)
      normal <- normal + block$count * crossprod(design)
      normal[last, last] <- normal[last, last] + sum(diag(block$scatter))
      if (length(own[[k]]) == 0) next
      # Woodbury's identity integrates out each sentence's own effects.
      local <- u[own[[k]], j, drop = FALSE]
      root <- chol(tcrossprod(local) + diag(nrow(local)))
      whitened <- backsolve(root, local, transpose = TRUE)
      normal <- normal - block$count * crossprod(whitened %*% design)
      normal[last, last] <- normal[last, last] - sum((whitened %*% block$scatter) * whitened)
      log_det <- log_det + 2 * block$count * sum(log(diag(root)))
    }
    pivots <- diag(chol(normal))
    counted <- c(seq_along(shared), if (reml) fixed)
    log_det + 2 * sum(log(pivots[counted])) + n * (1 + log(2 * pi * pivots[last]^2 / n))
  }
  list(
    deviance = deviance, start = setNames(terms$theta, theta_names(terms)), lower = terms$lower,
    parameters = length(terms$theta) + length(fixed) + 1
  )
}

# Minimises the deviance with BOBYQA from lme4's start, and applies lme4's test of singularity.
estimate <- function(formula, blocks, reml) {
  problem <- deviance_problem(formula, blocks, reml)
  best <- minqa::bobyqa(
    unname(problem$start), problem$deviance,
    lower = problem$lower, control = list(rhobeg = 0.2, rhoend = 2e-7, maxfun = 2e4)
  )
  if (best$ierr != 0) warning(best$msg, call. = FALSE)
  list(
    theta = setNames(best$par, names(problem$start)), deviance = best$fval,
    parameters = problem$parameters, aic = best$fval + 2 * problem$parameters,
    singular = any(best$par[problem$lower == 0] < 1e-4)
  )
}
