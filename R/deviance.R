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

# Multiplies by a banded part of lme4's factor, given as each cell's index into theta (0 for none).
band_multiplier <- function(index, size) {
  cells <- which(index > 0, arr.ind = TRUE)
  diagonal <- c(diag(index), rep(NA, size - nrow(index)))
  above <- cells[cells[, 2] > cells[, 1], , drop = FALSE]
  bands <- lapply(split(seq_len(nrow(above)), above[, 2] - above[, 1]), function(k) above[k, , drop = FALSE])
  function(theta, m) {
    product <- m * ifelse(is.na(diagonal), 1, theta[diagonal])
    for (band in bands) {
      product[band[, 1], ] <- product[band[, 1], ] + theta[index[band]] * m[band[, 2], ]
    }
    product
  }
}

deviance_problem <- function(formula, blocks, reml) {
  examples <- do.call(rbind, lapply(blocks, `[[`, "data"))
  parsed <- lme4::lFormula(formula, examples, control = unchecked())
  terms <- parsed$reTrms
  per_sentence <- rep(grepl("sentence", names(terms$cnms)), diff(terms$Gp))
  index <- terms$Lambdat
  index@x <- as.numeric(terms$Lind)
  index <- as.matrix(index)
  z <- as.matrix(terms$Zt)
  sizes <- vapply(blocks, function(block) nrow(block$data), 0L)
  columns <- split(seq_len(sum(sizes)), rep(seq_along(blocks), sizes))
  shared <- which(!per_sentence)
  fixed <- length(shared) + seq_len(ncol(parsed$X))
  last <- length(shared) + ncol(parsed$X) + 1
  n <- sum(sizes * vapply(blocks, `[[`, 0L, "count")) - if (reml) length(fixed) else 0

  # Everything that does not depend on theta: products of the shared effects, X and the response.
  parts <- Map(function(block, j) {
    design <- cbind(t(z[shared, j, drop = FALSE]), parsed$X[j, , drop = FALSE], block$mean)
    own <- which(per_sentence & (index > 0) %*% rowSums(abs(z[, j, drop = FALSE])) > 0)
    local <- z[own, j, drop = FALSE]
    list(
      count = block$count, gram = block$count * crossprod(design), trace = sum(diag(block$scatter)),
      index = index[own, own, drop = FALSE] + 1, square = tcrossprod(local),
      with_design = local %*% design, scatter = local %*% block$scatter %*% t(local)
    )
  }, blocks, columns)
  gram <- unname(Reduce(`+`, lapply(parts, `[[`, "gram")))
  gram[last, last] <- gram[last, last] + sum(vapply(parts, `[[`, 0, "trace"))
  parts <- Filter(function(part) length(part$index) > 0, parts)
  by_shared_factor <- band_multiplier(index[shared, shared, drop = FALSE], last)
  penalty <- diag(as.numeric(seq_len(last) <= length(shared)), last)
  on_diagonal <- seq(1, last^2, by = last + 1)

  deviance <- function(theta) {
    log_det <- 0
    explained <- matrix(0, 1, last)
    scatter <- 0
    for (part in parts) {
      # Woodbury's identity integrates out each sentence's own effects.
      lambda <- matrix(c(0, theta)[part$index], nrow(part$index))
      root <- chol.default(lambda %*% tcrossprod(part$square, lambda) + diag(nrow(lambda)))
      whitening <- backsolve(root, lambda, transpose = TRUE)
      explained <- rbind(explained, sqrt(part$count) * whitening %*% part$with_design)
      scatter <- scatter + sum((whitening %*% part$scatter) * whitening)
      log_det <- log_det + 2 * part$count * sum(log(diag(root)))
    }
    normal <- gram - crossprod(explained)
    normal[last, last] <- normal[last, last] - scatter
    normal <- by_shared_factor(theta, t(by_shared_factor(theta, normal))) + penalty
    pivots <- chol.default(normal)[on_diagonal]
    counted <- c(seq_along(shared), if (reml) fixed)
    log_det + 2 * sum(log(pivots[counted])) + n * (1 + log(2 * pi * pivots[last]^2 / n))
  }
  list(
    deviance = deviance, start = setNames(terms$theta, theta_names(terms)), lower = terms$lower,
    parameters = length(terms$theta) + length(fixed) + 1
  )
}

# Minimises the deviance with BOBYQA, and applies lme4's test of singularity. It starts where lme4
# does, or from `near`, the optimum of the same random effects under other fixed ones.
estimate <- function(formula, blocks, reml, near = NULL) {
  problem <- deviance_problem(formula, blocks, reml)
  control <- list(rhobeg = 0.2, rhoend = 2e-7, maxfun = 2e4)
  start <- problem$start
  if (!is.null(near)) {
    start <- near[names(start)]
    control[c("rhobeg", "rhoend")] <- c(0.02, 1e-5)
  }
  best <- minqa::bobyqa(unname(start), problem$deviance, lower = problem$lower, control = control)
  if (best$ierr != 0) warning(best$msg, call. = FALSE)
  list(
    theta = setNames(best$par, names(start)), deviance = best$fval,
    parameters = problem$parameters, aic = best$fval + 2 * problem$parameters,
    singular = any(best$par[problem$lower == 0] < 1e-4)
  )
}
