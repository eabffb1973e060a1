# Times R's side of a benchmark. Usage: Rscript peers.R ridge|step TABLE.csv OUT.txt
# Writes the seconds taken, then the answer, one number a line.
args <- commandArgs(TRUE)
d <- read.csv(args[2], stringsAsFactors = TRUE)
if (args[1] == "ridge") {
  suppressMessages(library(glmnet))
  x <- as.matrix(d[names(d) != "y"])
  seconds <- system.time(
    fit <- cv.glmnet(x, d$y, family = "binomial", alpha = 0, foldid = seq_len(nrow(x)), grouped = FALSE)
  )[["elapsed"]]
  answer <- fit$cvm / 2
} else {
  forward <- function(scope) step(glm(y ~ 1, binomial, d), scope, direction = "forward", trace = 0)
  seconds <- system.time(suppressWarnings({
    main <- forward(reformulate(setdiff(names(d), "y")))
    both <- forward(as.formula(paste("~ (", paste(labels(terms(main)), collapse = " + "), ")^2")))
  }))[["elapsed"]]
  answer <- c(main$anova$AIC, both$anova$AIC)
}
writeLines(format(c(seconds, answer), digits = 15), args[3])
