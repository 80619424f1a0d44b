# Reference values for DIF by logistic regression. Run from this folder; it needs only base R and MASS.
wide <- function(name) {
  long <- read.csv(sprintf("../%s.csv", name))
  sapply(unique(long$item), function(item) long$score[long$item == item])
}
put <- function(x, test, name) {
  table <- do.call(rbind, lapply(colnames(x), function(item) data.frame(item, lapply(test(x[, item]), signif, 9))))
  write.csv(table, sprintf("analysis_%s.csv", name), row.names = FALSE, quote = FALSE)
}
ratios <- function(deviances) list(
  chi2 = deviances[1] - deviances[3],
  p_uniform = pchisq(deviances[1] - deviances[2], 1, lower.tail = FALSE),
  p_nonuniform = pchisq(deviances[2] - deviances[3], 1, lower.tail = FALSE))

# Every third person is in the focal group.
ecpe <- wide("ecpe")
put(ecpe, function(y) {
  total <- rowSums(ecpe)
  focal <- seq_along(y) %% 3 == 0
  fits <- lapply(c(y ~ total, y ~ total + focal, y ~ total * focal), glm, binomial, epsilon = 1e-12)
  n <- length(y)
  null <- fits[[1]]$null.deviance
  nagelkerke <- function(fit) (1 - exp((deviance(fit) - null) / n)) / (1 - exp(-null / n))
  c(ratios(sapply(fits, deviance)),
    r2_change = nagelkerke(fits[[3]]) - nagelkerke(fits[[1]]), odds_ratio = exp(-coef(fits[[2]])[["focalTRUE"]]))
}, "logistic")

# Every second person is.
science <- wide("science")
put(science, function(y) {
  rows <- data.frame(y = factor(y), total = drop(scale(rowSums(science))), focal = seq_along(y) %% 2)
  ratios(sapply(c(y ~ total, y ~ total + focal, y ~ total * focal), function(formula) {
    deviance(MASS::polr(formula, rows, control = list(reltol = 1e-14, maxit = 1000)))
  }))
}, "ordinal")
