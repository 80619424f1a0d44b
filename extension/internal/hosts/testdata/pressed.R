# Fits again and again while Ctrl-C is pressed. R's handler runs on whatever stack the signal finds.
arguments <- commandArgs(trailingOnly = TRUE)
db <- DBI::dbConnect(RSQLite::SQLite(), arguments[2])
invisible(DBI::dbGetQuery(db, "SELECT load_extension(?)", params = list(arguments[1])))
query <- "SELECT sum(a) + (SELECT sum(irt_prob(person, 1, score)) FROM lsat) FROM irt_fit('lsat', 'model=3pl')"
fit <- function() DBI::dbGetQuery(db, query)
expected <- fit()
suspendInterrupts({
  cat("ready\n")
  agreeing <- sum(replicate(100, identical(fit(), expected)))
  cat(agreeing, "of 100 fits agree\n")
  quit()
})
