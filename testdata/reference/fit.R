# Reference values for M2, person fit and pairs of items. Run from this folder with mirt installed.
suppressMessages(library(mirt))

wide <- function(name) {
  long <- read.csv(sprintf("../%s.csv", name))
  sapply(unique(long$item), function(item) long$score[long$item == item])
}
put <- function(table, name) {
  numbers <- sapply(table, is.numeric)
  table[numbers] <- signif(table[numbers], 7)
  write.csv(table, sprintf("fit_%s.csv", name), row.names = FALSE, quote = FALSE, na = "")
}
fit <- function(x, type) mirt(x, 1, type, TOL = 1e-7, quadpts = 121, verbose = FALSE, technical = list(NCYCLES = 9999))

cases <- data.frame(data = c("lsat", "lsat", "science", "science", "science"),
                    model = c("2pl", "rasch", "grm", "gpcm", "pcm"),
                    type = c("2PL", "Rasch", "graded", "gpcm", "Rasch"))
tests <- do.call(rbind, lapply(seq_len(nrow(cases)), function(i) {
  test <- M2(fit(wide(cases$data[i]), cases$type[i]), type = "C2", quadpts = 121, calcNull = FALSE)
  data.frame(m2 = test$M2, df = test$df, rmsea = test$RMSEA)
}))
put(cbind(cases[1:2], tests), "m2")

graded <- fit(wide("science"), "graded")
persons <- personfit(graded, method = "WLE")[1:40, ]
put(data.frame(person = 1:40, lz = persons$Zh, infit = persons$infit, outfit = persons$outfit), "persons")
