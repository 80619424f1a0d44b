# Calibrates each fraction item against the other 19, and writes calibrate_bank.csv and calibrate.csv.
# It follows the definitions in base R, with none of psyql's short cuts. Run it from testdata/.
long <- read.csv("fraction.csv")
q <- as.matrix(read.csv("fraction_q.csv", row.names = 1))
x <- tapply(long$score, long[c("person", "item")], identity)[, rownames(q)]
profiles <- as.matrix(expand.grid(rep(list(0:1), ncol(q))))
gate <- function(needs) as.numeric(profiles %*% needs == sum(needs))
json <- function(needs) paste0("[", paste0('"', sort(colnames(q)[needs == 1], method = "radix"), '"', collapse = ","), "]")

# The bank is DINA with round parameters and a uniform population, so that it depends on no fit.
guess <- 0.1
slip <- 0.15
write.csv(data.frame(item = rownames(q), attributes = apply(q, 1, json), guess, slip), "reference/calibrate_bank.csv", row.names = FALSE)
p <- guess + (1 - slip - guess) * apply(q, 1, gate)

# Maximum likelihood for a DINA item, given each person's probability of passing its gate.
dina <- function(y, passes) {
  passes <- c(passes)
  slopes <- cbind(1 - passes, -passes) * (2 * y - 1)
  likelihood <- function(gs) c(1 - y + passes * (2 * y - 1) + slopes %*% gs)
  fit <- optim(c(0.2, 0.2), function(gs) -sum(log(likelihood(gs))), function(gs) -colSums(slopes / likelihood(gs)),
               method = "L-BFGS-B", lower = 1e-6, upper = 1 - 1e-6)
  c(fit, list(se = sqrt(diag(solve(crossprod(slopes / likelihood(fit$par)))))))
}

candidates <- profiles[rowSums(profiles) %in% 1:6, ]
likeliest <- function(y, posterior) json(candidates[which.min(apply(candidates, 1, function(v) dina(y, posterior %*% gate(v))$value)), ])

# Coordinate descent with adaptive rescaling (Breheny & Huang 2011), reweighted at every sweep.
# The answer is NA where it is a matter of the solver: the best BIC is at a λ where the descent
# did not settle, or another Q-vector comes within 0.1 of it.
scad <- function(y, mastery, a = 3.7) {
  n <- length(y)
  z <- cbind(1, scale(mastery) * sqrt(n / (n - 1)))
  shrink <- function(u, l) sign(u) * if (abs(u) <= 2 * l) max(abs(u) - l, 0) else if (abs(u) <= a * l) ((a - 1) * abs(u) - a * l) / (a - 2) else abs(u)
  beta <- c(qlogis(mean(y)), rep(0, ncol(mastery)))
  path <- NULL
  for (lambda in max(abs(crossprod(z, y - mean(y)))) / n * 0.001^(1:99 / 99)) {
    for (sweep in 1:300) {
      before <- beta
      mu <- c(plogis(z %*% beta))
      w <- mu * (1 - mu)
      residual <- y - mu
      for (k in seq_along(beta)) {
        v <- sum(w * z[, k]^2) / n
        beta[k] <- shrink(sum(z[, k] * residual) / n + v * beta[k], if (k == 1) 0 else lambda) / v
        residual <- residual - w * z[, k] * (beta[k] - before[k])
      }
      if (max(abs(beta - before)) < 1e-5) break
    }
    active <- beta[-1] != 0
    bic <- -2 * sum(dbinom(y, 1, plogis(z %*% beta), log = TRUE)) + sum(active) * log(n)
    if (sum(active) <= 6) path <- rbind(path, data.frame(bic, q = json(active), settled = sweep < 300))
  }
  best <- path[which.min(path$bic), ]
  if (best$settled && min(path$bic[path$q != best$q]) > best$bic + 0.1) best$q else NA
}

calibrate <- function(j) {
  y <- x[, j]
  posterior <- exp(x[, -j] %*% t(log(p[, -j])) + (1 - x[, -j]) %*% t(log(1 - p[, -j])))
  posterior <- posterior / rowSums(posterior)
  modal <- posterior >= apply(posterior, 1, max) * (1 - 1e-9)

  known <- dina(y, posterior %*% gate(q[j, ]))
  data.frame(item = rownames(q)[j], scad = scad(y, posterior %*% profiles),
             sie = likeliest(y, posterior), jea = likeliest(y, modal / rowSums(modal)),
             guess = round(known$par[1], 5), slip = round(known$par[2], 5), se_guess = round(known$se[1], 5), se_slip = round(known$se[2], 5))
}
write.csv(do.call(rbind, lapply(seq_len(nrow(q)), calibrate)), "reference/calibrate.csv", row.names = FALSE, na = "")
