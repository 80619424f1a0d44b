# Reference values from CDM, to a tighter tolerance than its defaults.
source("common.R")
suppressMessages(library(CDM))
read_q <- function(name) read.csv(file.path("..", paste0(name, "_q.csv")))[-1]
logliks <- c()

for (case in list(c("fraction", "DINA"), c("ecpe", "DINO"))) {
  scores <- read_scores(case[1]); name <- tolower(paste(case, collapse = "_"))
  fit <- din(scores, read_q(case[1]), rule = case[2], conv.crit = 1e-7, dev.crit = 1e-11, maxit = 1e5, progress = FALSE)
  write_reference(name, item = names(scores), guess = fit$guess$est, slip = fit$slip$est)
  logliks[name] <- fit$loglike
}

ecpe <- read_scores("ecpe")
rules <- list(gdina = c("GDINA", "identity"), acdm = c("ACDM", "identity"), llm = c("ACDM", "logit"), rrum = c("ACDM", "log"))
for (model in names(rules)) {
  fit <- gdina(ecpe, read_q("ecpe"), rule = rules[[model]][1], linkfct = rules[[model]][2], method = if (model == "gdina") "WLS" else "ML", optimizer = "optim",
               reduced.skillspace = FALSE, conv.crit = 1e-7, dev.crit = 1e-8, maxit = if (model == "gdina") 3e4 else 400, calc.se = FALSE, progress = FALSE)
  p <- fit$probitem
  write_reference(paste0("ecpe_", model), item = p$item, pattern = sub("A", "", p$skillcomb), p = p$prob)
  logliks[paste0("ecpe_", model)] <- fit$loglike
  if (model == "gdina") {
    mastery <- IRT.posterior(fit)[1:30, ] %*% fit$attribute.patt.splitted
    write_reference("ecpe_mastery", person = rep(1:30, 3), attribute = rep(names(read_q("ecpe")), each = 30), p = c(mastery))
  }
}
write_reference("cdm_logliks", name = names(logliks), loglik = unname(logliks))
