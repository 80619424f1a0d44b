# Reference values from mirt, on a finer grid and to a tighter tolerance than its defaults.
source("common.R")
suppressMessages(library(mirt))
lsat <- read_scores("lsat"); ecpe <- read_scores("ecpe"); science <- read_scores("science")
settings <- list(TOL = 1e-7, quadpts = 101, verbose = FALSE, SE = TRUE, SE.type = "Oakes", technical = list(NCYCLES = 1e4, theta_lim = c(-7, 7)))
fit_with <- function(fitter, ...) do.call(fitter, c(list(...), settings))
logliks <- c()

# The error that mirt prints for a GPCM item's first step does not follow from
# its own covariance matrix, so these are the delta method on that matrix.
step_errors <- function(fit, item) {
  values <- mod2values(fit)
  own <- values[values$item == item & values$name %in% c("a1", "d1", "d2", "d3"), ]
  a <- own$value[1]; steps <- -diff(c(0, own$value[-1])) / a
  jacobian <- cbind(-steps / a, (rbind(0, diag(3)[1:2, ]) - diag(3)) / a)[, own$est]
  free <- paste(own$name, own$parnum, sep = ".")[own$est]
  sqrt(diag(jacobian %*% vcov(fit)[free, free] %*% t(jacobian)))
}

# One row per item and parameter.
record <- function(name, fit, tables = coef(fit, IRTpars = TRUE, printSE = TRUE)) {
  rows <- do.call(rbind, lapply(setdiff(names(tables), "GroupPars"), function(item) {
    m <- tables[[item]]
    data.frame(item, parameter = sub("^g$", "c", colnames(m)), value = m[1, ], se = m[2, ])
  }))
  for (item in names(tables)[which(extract.mirt(fit, "itemtype") %in% c("gpcm", "Rasch") & extract.mirt(fit, "K") > 2)]) {
    rows$se[rows$item == item & rows$parameter != "a"] <- step_errors(fit, item)
  }
  write_reference(name, rows[rows$parameter != "u" & !(rows$parameter == "c" & is.na(rows$se)), ])
  logliks[name] <<- as.numeric(logLik(fit))
  invisible(fit)
}

two <- record("lsat_2pl", fit_with(mirt, lsat, 1, "2PL"))
record("lsat_rasch", fit_with(mirt, lsat, 1, "Rasch"))
record("lsat_1pl", fit_with(mirt, lsat, "F = 1-5\nCONSTRAIN = (1-5, a1)", "2PL"))
# mirt estimates the logit of c and so never reaches 0. Items whose maximum is there are fitted as 2PL.
three <- record("ecpe_3pl", fit_with(mirt, ecpe[1:14], 1, ifelse(1:14 %in% c(2, 4, 5, 6, 9), "2PL", "3PL")))
graded <- record("science_grm", fit_with(mirt, science, 1, "graded"))
record("science_gpcm", fit_with(mirt, science, 1, "gpcm"))
record("science_pcm", fit_with(mirt, science, 1, "Rasch"))
mixed <- transform(science, Comfort = as.integer(Comfort == 3), Work = as.integer(Work >= 2))
record("science_mixed", fit_with(mirt, mixed, 1, c("2PL", "2PL", "gpcm", "gpcm")))

# Two groups, told apart by an item that is then left out.
groups <- fit_with(multipleGroup, ecpe[1:10], 1, group = ifelse(ecpe$E12 == 0, "a", "b"),
                   invariance = c(names(ecpe)[1:10], "free_means", "free_var"))
record("ecpe_groups", groups, coef(groups, IRTpars = TRUE, printSE = TRUE)$a)
other <- coef(groups)$b$GroupPars[1, ]
write_reference("ecpe_groups_population", mean = other[[1]], sd = sqrt(other[[2]]))
write_reference("irt_logliks", name = names(logliks), loglik = unname(logliks))

# The abilities of the first 40 persons, by each method. mirt gives infinite ML as NULL here.
abilities <- function(name, fit) write_reference(name, do.call(rbind, lapply(c("EAP", "MAP", "ML", "WLE"), function(method) {
  first <- extract.mirt(fit, "data")[1:40, ]
  s <- fscores(fit, method = method, response.pattern = first, quadpts = 121, theta_lim = c(-7, 7))
  s[!is.finite(s)] <- NA
  data.frame(method = tolower(method), person = 1:40, theta = s[, "F1"], se = s[, "SE_F1"])
})))
abilities("science_grm_abilities", graded)
abilities("ecpe_3pl_abilities", three)

totals <- fscores(graded, method = "EAPsum", full.scores = FALSE, verbose = FALSE, quadpts = 121, theta_lim = c(-7, 7))
write_reference("science_grm_totals", total = totals$Sum.Scores, theta = totals$F1, se = totals$SE_F1)
theta <- matrix(seq(-4, 4, 2))
write_reference("science_grm_curves", theta = c(theta), expected = expected.test(graded, theta), info = testinfo(graded, theta))
