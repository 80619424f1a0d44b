# Writes the data sets in this folder from the R packages that carry them.
# From this folder: Rscript export.R
suppressMessages({library(mirt); library(CDM)})

save <- function(table, name) write.csv(table, paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
stack_by_person <- function(scores, items = colnames(scores)) {
  cells <- expand.grid(item = seq_along(items), person = seq_len(nrow(scores)))
  data.frame(person = cells$person, item = items[cells$item], score = as.matrix(scores)[cbind(cells$person, cells$item)])
}
q_table <- function(q, items, attributes) data.frame(item = items, setNames(as.data.frame(q), attributes))

save(stack_by_person(expand.table(LSAT7), paste0("L", 1:5)), "lsat")
save(stack_by_person(Science - 1), "science")

ecpe <- data.ecpe$data[, -1]
save(stack_by_person(ecpe), "ecpe")
save(q_table(data.ecpe$q.matrix, colnames(ecpe), c("morphosyntactic", "cohesive", "lexical")), "ecpe_q")

skills <- c("convert", "separate", "simplify", "common", "borrow", "column_borrow", "subtract", "reduce")
save(stack_by_person(fraction.subtraction.data, paste0("F", 1:20)), "fraction")
save(q_table(fraction.subtraction.qmatrix, paste0("F", 1:20), skills), "fraction_q")

# The key is the one on the help page of SAT12, with its known error on item 32.
key <- c(1, 4, 5, 2, 3, 1, 2, 1, 3, 1, 2, 4, 2, 1, 5, 3, 4, 4, 1, 4, 3, 3, 4, 1, 3, 5, 1, 3, 1, 5, 4, 5)
save(data.frame(person = seq_len(nrow(SAT12)), setNames(SAT12, paste0("S", 1:32))), "sat_raw")
save(data.frame(item = paste0("S", 1:32), key), "sat_key")
