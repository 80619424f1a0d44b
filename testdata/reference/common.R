# Shared by irt.R and cdm.R, which are run from this folder.
read_scores <- function(name) {
  long <- read.csv(file.path("..", paste0(name, ".csv")))
  items <- unique(long$item)
  as.data.frame(matrix(long$score, ncol = length(items), byrow = TRUE, dimnames = list(NULL, items)))
}

write_reference <- function(.file, ...) {
  table <- data.frame(...)
  table[] <- lapply(table, function(column) if (is.double(column)) round(column, 5) else column)
  write.csv(table, paste0(.file, ".csv"), row.names = FALSE, quote = FALSE, na = "")
}
