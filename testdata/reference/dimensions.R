# Reference values for two dimensions from mirt, by quadrature on 31 × 31 points.
source("common.R")
suppressMessages(library(mirt))
first <- c("E10", "E13", "E14", "E25", "E27")
both <- c("E3", "E7")
second <- c("E4", "E5", "E6", "E9", "E15")
scores <- read_scores("ecpe")[c(first, both, second)]
names <- c("morphosyntactic", "lexical")
structure <- mirt.model("M = 1-7 \n L = 6-12 \n COV = M*L")
fit <- mirt(scores, structure, TOL = 1e-5, quadpts = 31, accelerate = "squarem",
            SE = TRUE, SE.type = "Oakes", verbose = FALSE,
            technical = list(NCYCLES = 1e4))
tables <- coef(fit, printSE = TRUE)
slopes <- do.call(rbind, lapply(names(scores), function(item) {
  m <- tables[[item]]
  data.frame(item, dimension = names, a = m[1, 1:2], se_a = m[2, 1:2], d = m[1, "d"])
}))
write_reference("dimensions_slopes", slopes[!is.na(slopes$se_a), ])
write_reference("dimensions_fit", data.frame(
  loglik = as.numeric(logLik(fit)), n_parameters = extract.mirt(fit, "nest"),
  correlation = tables$GroupPars[1, "COV_21"], se = tables$GroupPars[2, "COV_21"]
))
abilities <- do.call(rbind, lapply(c("EAP", "MAP"), function(method) {
  s <- fscores(fit, method, response.pattern = as.matrix(scores[1:10, ]), quadpts = 41)
  data.frame(method = tolower(method), person = 1:10, dimension = rep(names, each = 10), theta = c(s[, 1:2]), se = c(s[, 3:4]))
}))
write_reference("dimensions_abilities", abilities)
