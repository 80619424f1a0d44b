# Fits DINA to two data frames, and gives the share who have mastered each attribute.
# Rscript docs/examples/mastery.R build/psyql.so testdata/ecpe.csv testdata/ecpe_q.csv
library(DBI)
paths <- commandArgs(trailingOnly = TRUE)

db <- dbConnect(RSQLite::SQLite(), ":memory:")
invisible(dbGetQuery(db, "SELECT load_extension(?)", params = list(paths[1])))
dbWriteTable(db, "responses", read.csv(paths[2]))
dbWriteTable(db, "qmatrix", read.csv(paths[3]))

model <- dbGetQuery(db, "SELECT dina_fit('responses', 'qmatrix')")[[1]]
mastery <- dbGetQuery(db, "SELECT * FROM cdm_mastery('responses', ?)", params = list(model))
print(aggregate(p ~ attribute, mastery, mean), digits = 2, row.names = FALSE)
dbDisconnect(db)
