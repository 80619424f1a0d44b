# Prints the seconds that an R package takes to read a workload and fit it at
# its default precision, and its log-likelihood: Rscript peer.R PACKAGE MODEL DATABASE
arguments <- setNames(as.list(commandArgs(trailingOnly = TRUE)), c("package", "model", "database"))
suppressMessages({library(RSQLite); library(arguments$package, character.only = TRUE)})

began <- Sys.time()
connection <- dbConnect(SQLite(), arguments$database)
long <- dbGetQuery(connection, "SELECT person, item, score FROM responses")
scores <- array(NA_integer_, c(max(long$person), max(long$item)))
scores[as.matrix(long[1:2])] <- long$score
colnames(scores) <- paste0("item", seq_len(ncol(scores)))
q <- if (arguments$package == "CDM") unclass(table(dbGetQuery(connection, "SELECT item, attribute FROM qmatrix")))
dbDisconnect(connection)

item_types <- c("2pl" = "2PL", "3pl" = "3PL", grm = "graded", gpcm = "gpcm")
chatter <- capture.output(suppressMessages(
  loglik <- if (arguments$package == "mirt") {
    as.numeric(logLik(mirt(scores, itemtype = item_types[[arguments$model]], verbose = FALSE)))
  } else if (arguments$package == "TAM") {
    as.numeric(logLik(tam.mml.2pl(scores, verbose = FALSE)))
  } else if (arguments$model == "dina") {
    as.numeric(logLik(din(scores, q, progress = FALSE)))
  } else {
    as.numeric(logLik(gdina(scores, q, reduced.skillspace = FALSE, calc.se = FALSE, progress = FALSE)))
  }
))
cat(as.numeric(Sys.time() - began, units = "secs"), format(loglik, digits = 12), "\n")
