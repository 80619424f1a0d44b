# Prints the seconds that an R package takes to read a workload and fit it at
# its default precision, and its log-likelihood: Rscript peer.R PACKAGE MODEL DATABASE
arguments <- setNames(as.list(commandArgs(trailingOnly = TRUE)), c("package", "model", "database"))
suppressMessages({library(RSQLite); library(arguments$package, character.only = TRUE)})

began <- Sys.time()
connection <- dbConnect(SQLite(), arguments$database)
long <- dbGetQuery(connection, "SELECT person, item, score FROM responses")
q <- if (dbExistsTable(connection, "qmatrix")) {
  unclass(table(dbGetQuery(connection, "SELECT item, attribute FROM qmatrix")))
}
dbDisconnect(connection)

# All but dexterMML take a row for each person.
wide <- function() {
  scores <- array(NA_integer_, c(max(long$person), max(long$item)))
  scores[as.matrix(long[1:2])] <- long$score
  colnames(scores) <- paste0("item", seq_len(ncol(scores)))
  scores
}

fits <- list(
  dexterMML = function(model) {
    dexterMML::fit_2pl(data.frame(person_id = long$person, item_id = long$item, item_score = long$score), se = FALSE)
  },
  TAM = function(model) {
    if (model == "dimensions") {
      # The default grid would have 21^5 nodes.
      return(tam.mml.2pl(wide(), Q = q, control = list(snodes = 2000), verbose = FALSE))
    }
    tam.mml.2pl(wide(), irtmodel = toupper(model), verbose = FALSE)
  },
  mirt = function(model) {
    if (model == "dimensions") {
      correlated <- mirt.model(unname(q), COV = !diag(ncol(q)))
      return(mirt(wide(), correlated, method = "MHRM", verbose = FALSE))
    }
    item_types <- c("2pl" = "2PL", "3pl" = "3PL", grm = "graded", gpcm = "gpcm")
    mirt(wide(), itemtype = item_types[[model]], verbose = FALSE)
  },
  GDINA = function(model) GDINA(wide(), unname(q), model = toupper(model), verbose = 0),
  CDM = function(model) {
    if (model == "dina") {
      return(din(wide(), q, progress = FALSE))
    }
    gdina(wide(), q, reduced.skillspace = FALSE, calc.se = FALSE, progress = FALSE)
  }
)
chatter <- capture.output(suppressMessages(
  loglik <- as.numeric(logLik(fits[[arguments$package]](arguments$model)))
))
cat(as.numeric(Sys.time() - began, units = "secs"), format(loglik, digits = 12), "\n")
