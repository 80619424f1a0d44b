# Reference values for M2, person fit and pairs of items. Run from this folder with mirt installed.
suppressMessages(library(mirt))

wide <- function(name) {
  long <- read.csv(sprintf("../%s.csv", name))
  sapply(unique(long$item), function(item) long$score[long$item == item])
}
put <- function(table, name) {
  numbers <- sapply(table, is.numeric)
  table[numbers] <- signif(table[numbers], 7)
  write.csv(table, sprintf("fit_%s.csv", name), row.names = FALSE, quote = FALSE, na = "")
}
fit <- function(x, type) mirt(x, 1, type, TOL = 1e-7, quadpts = 121, verbose = FALSE, technical = list(NCYCLES = 9999))

# For partial credit, mirt's M2() is not what its own fit gives by the definition, so M2 is worked out over all patterns.
by_enumeration <- function(x, model, common_slope) {
  patterns <- as.matrix(expand.grid(rep(list(0:3), ncol(x))))
  margins <- function(x) cbind(x == 1, x == 2, x == 3, combn(ncol(x), 2, function(pair) x[, pair[1]] * x[, pair[2]]))
  theta <- seq(-6, 6, length = 121)
  chances <- function(parameters) {
    if (common_slope) parameters <- c(rep(parameters[1], ncol(x)), parameters[-1])
    items <- matrix(parameters, ncol = 4)
    given <- Reduce(`*`, lapply(seq_len(ncol(x)), function(j) {
      odds <- exp(outer(items[j, 1] * theta, 0:3) + rep(c(0, items[j, -1]), each = length(theta)))
      (odds / rowSums(odds))[, patterns[, j] + 1]
    }))
    colSums(given * dnorm(theta)) / sum(dnorm(theta))
  }
  estimates <- c(coef(model, simplify = TRUE)$items[, c("a1", "d1", "d2", "d3")])
  if (common_slope) estimates <- c(sqrt(coef(model, simplify = TRUE)$cov), estimates[-seq_len(ncol(x))])
  p <- chances(estimates); m <- margins(patterns)
  jacobian <- sapply(seq_along(estimates), function(k) {
    h <- 1e-5 * (seq_along(estimates) == k)
    crossprod(m, chances(estimates + h) - chances(estimates - h)) / 2e-5
  })
  whiten <- solve(t(chol(crossprod(m, m * p) - tcrossprod(crossprod(m, p)))))
  m2 <- nrow(x) * sum(qr.resid(qr(whiten %*% jacobian), whiten %*% (colMeans(margins(x)) - crossprod(m, p)))^2)
  df <- ncol(m) - length(estimates)
  list(M2 = m2, df = df, RMSEA = sqrt((m2 - df) / (df * (nrow(x) - 1))))
}

cases <- data.frame(data = c("lsat", "lsat", "science", "science", "science"),
                    model = c("2pl", "rasch", "grm", "gpcm", "pcm"),
                    type = c("2PL", "Rasch", "graded", "gpcm", "Rasch"))
tests <- do.call(rbind, lapply(seq_len(nrow(cases)), function(i) {
  x <- wide(cases$data[i])
  model <- fit(x, cases$type[i])
  test <- if (cases$model[i] %in% c("gpcm", "pcm")) by_enumeration(x, model, cases$model[i] == "pcm") else
    M2(model, type = "C2", quadpts = 121, calcNull = FALSE)
  data.frame(m2 = test$M2, df = test$df, rmsea = test$RMSEA)
}))
put(cbind(cases[1:2], tests), "m2")

graded <- fit(wide("science"), "graded")
persons <- personfit(graded, method = "WLE")[1:40, ]
put(data.frame(person = 1:40, lz = persons$Zh, infit = persons$infit, outfit = persons$outfit), "persons")
