# Reference values for item analysis and fit. Run from this folder with mirt and TAM installed.
suppressMessages({ library(mirt); library(TAM) })

wide <- function(name) {
  long <- read.csv(sprintf("../%s.csv", name))
  items <- unique(long$item)
  sapply(items, function(item) long$score[long$item == item])
}
put <- function(table, name) {
  numbers <- sapply(table, is.numeric)
  table[numbers] <- signif(table[numbers], 9)
  write.csv(table, sprintf("analysis_%s.csv", name), row.names = FALSE, quote = FALSE, na = "")
}
lsat <- wide("lsat"); science <- wide("science"); ecpe <- wide("ecpe")

# Classical statistics.
alpha <- function(x) ncol(x) / (ncol(x) - 1) * (1 - sum(apply(x, 2, var)) / var(rowSums(x)))
by_item <- function(x, f) do.call(rbind, lapply(seq_len(ncol(x)), function(j) data.frame(item = colnames(x)[j], f(j))))
put(by_item(science, function(j) list(
  mean = mean(science[, j]), sd = sd(science[, j]),
  r_rest = cor(science[, j], rowSums(science[, -j])), alpha_without = alpha(science[, -j]))), "items")
total <- rowSums(science)
put(data.frame(mean = mean(total), sd = sd(total), alpha = alpha(science), sem = sd(total) * sqrt(1 - alpha(science))), "test")

raw <- as.matrix(read.csv("../sat_raw.csv")[-1])
right <- sweep(raw, 2, read.csv("../sat_key.csv")$key, "==")
put(by_item(raw[, 1:4], function(j) {
  options <- sort(unique(raw[, j]))
  list(option = options, n = sapply(options, function(o) sum(raw[, j] == o)),
       r_rest = sapply(options, function(o) cor(raw[, j] == o, rowSums(right[, -j]))))
}), "options")

# Mantel-Haenszel, with every third person in the focal group.
focal <- seq_len(nrow(ecpe)) %% 3 == 0
total <- rowSums(ecpe); paired <- ave(total, total, FUN = length) > 1
put(by_item(ecpe, function(j) {
  test <- mantelhaen.test(table(focal[paired], factor(ecpe[paired, j], 1:0), total[paired]))
  list(odds_ratio = unname(test$estimate), chi2 = unname(test$statistic), p_value = test$p.value,
       se_delta = 2.35 * diff(log(test$conf.int)) / (2 * qnorm(0.975)))
}), "dif")

# Fit of a 2PL. No cell of lsat needs joining, which programs do in different ways.
fit_items <- function(x) {
  fit <- mirt(x, 1, "2PL", TOL = 1e-7, quadpts = 121, verbose = FALSE)
  p <- coef(fit, IRTpars = TRUE, simplify = TRUE)$items
  sx2 <- itemfit(fit, "S_X2")
  slopes <- array(0, c(ncol(x), 2, 1)); slopes[, 2, 1] <- p[, "a"]
  same <- tam.mml(x, B = slopes, xsi.fixed = cbind(seq_len(ncol(x)), p[, "a"] * p[, "b"]), variance.fixed = cbind(1, 1, 1),
                  beta.fixed = cbind(1, 1, 0), control = list(nodes = seq(-6, 6, length = 121)), verbose = FALSE)
  squares <- msq.itemfit(same)$itemfit
  posterior <- same$hwt
  curves <- sapply(seq_len(ncol(x)), function(j) same$rprobs[j, 2, ])
  rmsd <- sqrt(colSums(colMeans(posterior) * (t(posterior) %*% x / colSums(posterior) - curves)^2))
  q3 <- cor(x - posterior %*% curves); diag(q3) <- NA
  eap <- fscores(fit, full.scores.SE = TRUE)
  between <- mean((eap[, 1] - mean(eap[, 1]))^2)
  list(items = data.frame(item = colnames(x), a = p[, "a"], b = p[, "b"], rmsd, infit = squares$Infit, outfit = squares$Outfit,
                          s_x2 = sx2$S_X2, df = sx2$df.S_X2, p_value = sx2$p.S_X2),
       model = data.frame(loglik = logLik(fit), aic = extract.mirt(fit, "AIC"), bic = extract.mirt(fit, "BIC"), srmsr = M2(fit)$SRMSR,
                          max_q3 = q3[which.max(abs(q3))], reliability = between / (between + mean(eap[, 2]^2))))
}
fit <- fit_items(lsat)
put(fit$items, "item_fit"); put(fit$model, "model_fit")
