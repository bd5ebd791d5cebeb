# This file computes the profiled deviance of a mixed model from sufficient statistics.
#
# This is lme4's own criterion, and tests check that the two agree. It is much cheaper here because
# every network scores every sentence: sentences that the same networks see in the same phases share
# one design matrix, so a few small blocks stand for all of them.
# deviance.md has the derivation, in this file's names.

# Group the sentences into blocks with the same design. A block holds one sentence's rows, the
# number of sentences, their mean response and the scatter about that mean.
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

# Return a block's cross-products with the by-sentence random effects. None depends on theta.
sentence_products <- function(block, z, index, design) {
  used <- which(as.vector(index %*% Matrix::rowSums(abs(z))) > 0)
  z <- as.matrix(z[used, , drop = FALSE])
  list(
    count = block$count, index = as.matrix(index[used, used, drop = FALSE]) + 1, square = tcrossprod(z),
    with_design = t(unname(as.matrix(z %*% design))), scatter = z %*% block$scatter %*% t(z)
  )
}

# Return a function that integrates out the random effects that sentences share, such as the
# by-model intercepts, whose system of equations is sparse. The function takes theta and those
# effects' cross-products with the other columns.
shared_eliminator <- function(lambda, z) {
  if (nrow(z) == 0) {
    return(function(theta, products) list(log_det = 0, explained = 0))
  }
  index <- lambda@x
  squares <- Matrix::tcrossprod(z)
  if (length(index) == nrow(z) && Matrix::isDiagonal(squares)) { # intercepts of one factor
    squares <- Matrix::diag(squares)
    return(function(theta, products) {
      pivots <- 1 + theta[index]^2 * squares
      list(log_det = sum(log(pivots)), explained = crossprod(products * (theta[index] / sqrt(pivots))))
    })
  }
  pattern <- Matrix::Cholesky(Matrix::tcrossprod(lambda %*% abs(z)), perm = FALSE, LDL = FALSE, super = FALSE, Imult = 1)
  function(theta, products) {
    lambda@x <- theta[index]
    root <- Matrix::update(pattern, lambda %*% z, mult = 1)
    whitened <- Matrix::solve(root, lambda %*% products, system = "L")
    list(
      log_det = 2 * sum(log(root@x[root@p[seq_len(nrow(z))] + 1])),
      explained = crossprod(matrix(whitened@x, nrow(z)))
    )
  }
}

# Return the least variance of one factor's random effects in any identifiable direction, relative
# to the residual variance. Unlike lme4's singularity test of each parameter, this does not depend
# on where an optimiser stopped among the equivalent values of redundant parameters.
least_variance <- function(theta, index, z) {
  if (all(index@x == index@x[1])) { # intercepts alone
    return(theta[[index@x[1]]]^2)
  }
  seen <- eigen(as.matrix(Matrix::tcrossprod(z)), symmetric = TRUE)
  directions <- seen$vectors[, seen$values > 1e-8 * seen$values[1], drop = FALSE]
  min(svd(matrix(c(0, theta)[as.matrix(index) + 1], nrow(index)) %*% directions, 0, 0)$d)^2
}

# Return a matrix with the same product UU' and no more columns than rows. U is wide if each seed
# lacks other sentences, because almost every sentence is then a block.
narrowed <- function(u) {
  if (ncol(u) <= nrow(u)) {
    return(u)
  }
  root <- suppressWarnings(chol.default(tcrossprod(u), pivot = TRUE)) # It warns of a low rank.
  t(root[seq_len(attr(root, "rank")), order(attr(root, "pivot")), drop = FALSE])
}

# Return the deviance as a function of theta, with the starting values and bounds to optimise it.
deviance_problem <- function(formula, blocks, reml) {
  examples <- do.call(rbind, lapply(blocks, `[[`, "data"))
  parsed <- lme4::lFormula(formula, examples, control = unchecked())
  terms <- parsed$reTrms
  shared <- !rep(grepl("sentence", names(terms$cnms)), diff(terms$Gp))
  index <- terms$Lambdat # each entry's position in theta
  index@x <- as.numeric(terms$Lind)
  z <- terms$Zt
  block_of <- rep(seq_along(blocks), vapply(blocks, function(block) nrow(block$data), 0L))
  counts <- vapply(blocks, `[[`, 0L, "count")[block_of]
  n <- sum(counts) - if (reml) ncol(parsed$X) else 0

  # Taking out the fixed effects changes no deviance, but keeps the digits of scores close to 1.
  xy <- cbind(parsed$X, qr.resid(qr(parsed$X), unlist(lapply(blocks, `[[`, "mean"))))
  design <- cbind(Matrix::t(z[shared, , drop = FALSE]), xy)
  in_xy <- seq_len(ncol(design)) > sum(shared)
  gram <- unname(as.matrix(Matrix::crossprod(design, counts * xy)))
  trace <- sum(vapply(blocks, function(block) sum(diag(block$scatter)), 0))
  own_index <- index[!shared, !shared, drop = FALSE]
  parts <- lapply(seq_len(if (all(shared)) 0 else length(blocks)), function(k) {
    j <- block_of == k
    sentence_products(blocks[[k]], z[!shared, j, drop = FALSE], own_index, design[j, , drop = FALSE])
  })
  weighted <- z[shared, , drop = FALSE] %*% Matrix::Diagonal(x = sqrt(counts))
  eliminate_shared <- shared_eliminator(index[shared, shared, drop = FALSE], weighted)
  fixed <- seq_len(ncol(parsed$X))

  # Return what the likelihood needs at theta: log|V|, the Cholesky factor of X'V^-1 X, and the
  # residual sum of squares.
  factorise <- function(theta) {
    log_det <- 0
    means <- list(matrix(0, ncol(design), 0))
    scatter <- trace
    for (part in parts) {
      # Whiten the by-sentence effects. Only their block mean has products with the other columns.
      lambda <- matrix(c(0, theta)[part$index], nrow(part$index))
      root <- chol.default(lambda %*% tcrossprod(part$square, lambda) + diag(nrow(lambda)))
      whitening <- backsolve(root, lambda, transpose = TRUE)
      means <- c(means, list(tcrossprod(part$with_design, sqrt(part$count) * whitening)))
      scatter <- scatter - sum((whitening %*% part$scatter) * whitening)
      log_det <- log_det + 2 * part$count * sum(log(diag(root)))
    }
    means <- narrowed(do.call(cbind, means))
    products <- cbind(means, gram)
    rest <- eliminate_shared(theta, products[!in_xy, , drop = FALSE])
    normal <- rbind(cbind(diag(ncol(means)), t(means[in_xy, , drop = FALSE])), products[in_xy, ])
    last <- nrow(normal)
    normal[last, last] <- normal[last, last] + scatter
    root <- chol.default(normal - rest$explained)
    pivots <- diag(root, names = FALSE)
    counted <- seq_len(if (reml) last - 1 else ncol(means))
    list(
      log_det = log_det + rest$log_det + 2 * sum(log(pivots[counted])), squares = pivots[last]^2,
      fixed_root = root[ncol(means) + fixed, ncol(means) + fixed, drop = FALSE]
    )
  }
  deviance <- function(theta) {
    at <- factorise(theta)
    at$log_det + n * (1 + log(2 * pi * at$squares / n))
  }
  factor_of <- rep(names(terms$cnms), diff(terms$Gp))
  singular <- function(theta) {
    least <- vapply(unique(factor_of), function(name) {
      rows <- factor_of == name
      least_variance(theta, index[rows, rows, drop = FALSE], z[rows, , drop = FALSE])
    }, 0)
    any(least < 1e-5)
  }
  list(
    deviance = deviance, factorise = factorise, singular = singular, n = n,
    spread = sqrt((trace + gram[length(gram)]) / sum(counts)), # about the fixed effects
    start = setNames(terms$theta, theta_names(terms)), lower = terms$lower,
    fixed = colnames(parsed$X), parameters = length(terms$theta) + ncol(xy)
  )
}

# Continue the search without bounds if the optimum lies on one. A column of a covariance's Cholesky
# factor can change its sign without changing the model, so if its first entry rests on the bound 0,
# a lower deviance may lie beyond it. Afterwards, the columns' signs are flipped to meet the bounds
# again. In theta, each column starts at a bounded entry.
past_the_bounds <- function(best, problem, precision) {
  first <- problem$lower == 0
  if (all(first) || all(best$par[first] > 1e-3)) {
    return(best)
  }
  control <- list(rhobeg = 0.02, rhoend = precision, maxfun = 2e4)
  free <- minqa::bobyqa(best$par, problem$deviance, control = control)
  free$par <- free$par * ifelse(free$par[first] < 0, -1, 1)[cumsum(first)]
  if (free$fval < best$fval - 1e-6) free else best
}

# Say whether the effects account for every score, as they do if each model has all its sentences
# right or all wrong. The residual squares then fall as 1/theta^2, and the deviance has no minimum.
leaves_no_residual <- function(problem) {
  squares <- function(scale) problem$factorise(scale * unname(problem$start))$squares
  problem$spread < 1e-12 || squares(1000) < squares(100) / 10
}

# Minimise the deviance with BOBYQA. It starts where lme4 does, or from `near`, the optimum of the
# same random effects under another criterion or other fixed effects.
estimate <- function(formula, blocks, reml, near = NULL, precision = 2e-7) {
  problem <- deviance_problem(formula, blocks, reml)
  if (leaves_no_residual(problem)) {
    unsupported("its effects account for every score, which leaves no error to test against")
  }
  control <- list(rhobeg = 0.2, rhoend = precision, maxfun = 2e4)
  start <- problem$start
  if (!is.null(near)) {
    start <- near[names(start)]
    control$rhobeg <- 0.02
  }
  best <- minqa::bobyqa(unname(start), problem$deviance, lower = problem$lower, control = control)
  best <- past_the_bounds(best, problem, precision)
  list(
    theta = setNames(best$par, names(start)), deviance = best$fval, converged = best$ierr == 0,
    parameters = problem$parameters, aic = best$fval + 2 * problem$parameters,
    singular = reml && problem$singular(best$par), problem = problem
  )
}
