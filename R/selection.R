# This file selects random and fixed effects by backward elimination. A model is fitted only when it
# is needed, and only once.

varies <- function(data, factors) Filter(function(name) nlevels(data[[name]]) > 1, factors)

model_formula <- function(terms) {
  as.formula(paste("response ~", paste(terms, collapse = " + ")), env = globalenv())
}

full_fixed_effects <- function(data) {
  third <- if (nlevels(data$phase) > 1) "phase" else "split"
  crossed <- varies(data, c("arch", "entity", third))
  terms <- c("1", if (length(crossed)) paste(crossed, collapse = " * "), varies(data, "split"))
  labels <- attr(terms(model_formula(terms)), "term.labels")
  if (length(labels)) labels else "1"
}

base_random_effects <- function(data) {
  drawn <- nlevels(data$draw) > 1 # then a sentence belongs to one draw, and so to one space
  c(
    "(1|sentence)", "(1|model_id)",
    if (nlevels(data$space) > 1) c("(1|space)", if (!drawn) "(1|space:sentence)"),
    if (drawn) "(1|draw)",
    if (drawn && nlevels(data$phase) > 1) c("(1|draw:phase)", "(1|model_id:phase)")
  )
}

CANDIDATES <- c(
  entity = "(0+entity|sentence)", is_recurrent = "(0+is_recurrent|sentence)",
  split = "(0+split|sentence)", arch = "(1|arch:sentence)", phase = "(0+phase|model_id)"
)

cached_fitter <- function(blocks) {
  fits <- new.env()
  optima <- new.env()
  function(terms, reml) {
    key <- paste(c(terms, reml), collapse = " ")
    random <- paste(grep("|", terms, fixed = TRUE, value = TRUE), collapse = " ")
    if (is.null(fits[[key]])) {
      fits[[key]] <- estimate(model_formula(terms), blocks, reml, optima[[random]], 2e-5)
      fits[[key]]$problem <- NULL # It is too large to keep for every fit.
      optima[[random]] <- fits[[key]]$theta
    }
    fits[[key]]
  }
}

likelihood_ratio_p <- function(fit, larger, smaller, df = NULL) {
  a <- fit(larger, FALSE)
  b <- fit(smaller, FALSE)
  if (is.null(df)) df <- a$parameters - b$parameters
  if (df > 0) pchisq(max(b$deviance - a$deviance, 0), df, lower.tail = FALSE) else 1
}

# Return the largest set of candidate terms whose fit is not singular. The lowest AIC breaks ties.
richest_regular <- function(fit, fixed_part, candidates) {
  for (size in rev(seq_along(candidates))) {
    subsets <- combn(candidates, size, simplify = FALSE)
    aic <- vapply(subsets, function(subset) {
      fitted <- fit(c(fixed_part, subset), TRUE)
      if (fitted$singular) Inf else fitted$aic
    }, 0)
    if (any(is.finite(aic))) {
      return(subsets[[which.min(aic)]])
    }
  }
  character()
}

# Repeatedly drop the term with the largest p-value of at least alpha, if the rest is `acceptable`.
eliminate <- function(fit, constant, terms, alpha, droppable, acceptable) {
  repeat {
    options <- droppable(terms)
    p <- vapply(options, function(term) {
      likelihood_ratio_p(fit, c(constant, terms), c(constant, setdiff(terms, term)))
    }, 0)
    weak <- options[order(-p)][seq_len(sum(p >= alpha))]
    dropped <- Find(function(term) acceptable(setdiff(terms, term)), weak)
    if (is.null(dropped)) {
      return(terms)
    }
    terms <- setdiff(terms, dropped)
  }
}

# Let the by-sentence slopes correlate if that fits significantly better and is not singular.
correlate_slopes <- function(fit, fixed, random, alpha) {
  slopes <- Filter(function(name) CANDIDATES[[name]] %in% random, c("entity", "is_recurrent", "split"))
  if (length(slopes) < 2) {
    return(random)
  }
  joint <- c(
    sprintf("(1+%s|sentence)", paste(slopes, collapse = "+")),
    setdiff(random, c("(1|sentence)", CANDIDATES[slopes]))
  )
  # lme4 counts redundant parameters in separate slopes, so by its count this test could never
  # pass. What the joint term adds is a correlation for each pair.
  better <- likelihood_ratio_p(fit, c(fixed, joint), c(fixed, random), choose(length(slopes), 2)) < alpha
  if (better && !fit(c(fixed, joint), TRUE)$singular) joint else random
}

highest_interactions <- function(terms) {
  factors <- strsplit(terms, ":", fixed = TRUE)
  contained <- vapply(factors, function(a) sum(vapply(factors, function(b) all(a %in% b), NA)) > 1, NA)
  terms[lengths(factors) > 1 & !contained]
}

select_terms <- function(data, blocks, alpha, correlate) {
  level <- compiler::enableJIT(3) # a search evaluates the deviance often enough to repay compiling
  on.exit(compiler::enableJIT(level))
  fit <- cached_fitter(blocks)
  fixed <- full_fixed_effects(data)
  base <- base_random_effects(data)
  candidates <- unname(CANDIDATES[varies(data, names(CANDIDATES))])
  start <- richest_regular(fit, c(fixed, base), candidates)
  regular <- function(terms) !fit(c(fixed, base, terms), TRUE)$singular
  kept <- eliminate(fit, c(fixed, base), start, alpha, identity, regular)
  random <- if (correlate) correlate_slopes(fit, fixed, c(base, kept), alpha) else c(base, kept)
  # A gap model is fitted for its interactions, so it keeps them all, as in the authors' analysis.
  if (nlevels(data$phase) == 1) {
    fixed <- eliminate(fit, random, fixed, alpha, highest_interactions, function(terms) TRUE)
  }
  list(terms = c(fixed, random), start = paste(c(base, start), collapse = " + "))
}
