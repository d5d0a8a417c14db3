# Rscript comparing.R JOB FILE
# One job of comparing.py, at the package's defaults. The last line printed is as in peers.R.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[2])
responses <- table[grep("^(item|M1)", names(table))]
suppressMessages(library(if (arguments[1] == "dif") "mirt" else "TAM", character.only = TRUE))

jobs <- list(
  covariates = function() {
    covariates <- as.matrix(table[grep("^x", names(table))])
    -tam.mml.2pl(responses, Y = covariates, irtmodel = "2PL", verbose = FALSE)$deviance / 2
  },
  dif = function() {
    same <- c("slopes", "intercepts", "free_means", "free_var")
    fit <- multipleGroup(responses, 1, factor(table$country), invariance = same, verbose = FALSE)
    DIF(fit, c("a1", "d"), scheme = "drop", verbose = FALSE)
    extract.mirt(fit, "logLik")
  }
)
taken <- system.time(log_likelihood <- jobs[[arguments[1]]]())
processor <- taken[["user.self"]] + taken[["sys.self"]]
cat(sprintf("\n%f nan %f %f\n", taken[["elapsed"]], log_likelihood, processor))
