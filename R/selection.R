# This file selects random and fixed effects by backward elimination. A model is fitted only when it
# is needed, and only once.

varies <- function(data, factors) Filter(function(name) nlevels(data[[name]]) > 1, factors)

model_formula <- function(terms) {
  as.formula(paste("response ~", paste(terms, collapse = " + ")), env = globalenv())
}

full_fixed_effects <- function(data) {
  third <- if (nlevels(data$phase) > 1) "phase" else "split"
  crossed <- varies(data, c("arch", "entity", third))
  # If no split has both phases, the difference between the splits is the gap itself.
  is_gap <- third == "phase" && all(rowSums(table(data$split, data$phase) > 0) == 1)
  terms <- c("1", if (length(crossed)) paste(crossed, collapse = " * "), if (!is_gap) varies(data, "split"))
  labels <- attr(terms(model_formula(terms)), "term.labels")
  if (length(labels)) labels else "1"
}

# Return the random effects from which the paper's selection starts.
base_random_effects <- function(data) {
  drawn <- nlevels(data$draw) > 1 # then a sentence belongs to one draw, and so to one space
  c(
    "(1|sentence)", "(1|model_id)",
    if (nlevels(data$space) > 1) c("(1|space)", if (!drawn) "(1|space:sentence)"),
    if (drawn) "(1|draw)",
    if (drawn && nlevels(data$phase) > 1) c("(1|draw:phase)", "(1|model_id:phase)")
  )
}

# Number the levels of a random term's grouping factor, in the order of their first rows.
level_numbers <- function(data, bar) {
  number <- function(values) match(values, unique(values))
  Reduce(function(a, b) number(a + max(a) * as.numeric(b)), data[all.vars(bar[[3]])], 1)
}

# Return the random effects that the design calls for. Models and spaces differ in their gaps, and
# without their terms that would count as evidence. A term is left out if the residual or an
# earlier term already stands for it, as a space does for its only model.
design_random_effects <- function(data) {
  gaps <- c("(1|model_id:phase)", if (nlevels(data$space) > 1) "(1|space:phase)")
  terms <- union(base_random_effects(data), if (nlevels(data$phase) > 1) gaps)
  levels <- lapply(reformulas::findbars(model_formula(terms)), level_numbers, data = data)
  kept <- terms[!duplicated(c(list(seq_len(nrow(data))), levels))[-1]]
  if (length(kept)) kept else terms # which require_support then refuses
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

select_terms <- function(data, blocks, base, alpha, correlate) {
  level <- compiler::enableJIT(3) # a search evaluates the deviance often enough to repay compiling
  on.exit(compiler::enableJIT(level))
  fit <- cached_fitter(blocks)
  fixed <- full_fixed_effects(data)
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
