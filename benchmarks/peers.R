# Rscript peers.R PACKAGE MODEL FILE ITEMS REPEATS BUDGET
# Fits a file of row-major doubles at the package's defaults, timed as in measure.py.
# The last line printed holds the seconds, the megabytes, the log-likelihood and the processor's seconds.
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
model <- arguments[2]
values <- readBin(arguments[3], "double", file.size(arguments[3]) / 8)
responses <- matrix(values, ncol = as.integer(arguments[4]), byrow = TRUE)
responses[is.nan(responses)] <- NA
colnames(responses) <- paste0("item_", seq_len(ncol(responses)))
suppressMessages(library(package, character.only = TRUE))

fit <- function() {
  if (package == "mirt") {
    type <- switch(model, pcm = "Rasch", two_pl = "2PL", model)
    extract.mirt(mirt(responses, 1, type, verbose = FALSE), "logLik")
  } else if (model == "pcm") {
    -tam.mml(responses, irtmodel = "PCM", verbose = FALSE)$deviance / 2
  } else {
    type <- c(gpcm = "GPCM", two_pl = "2PL")[[model]]
    -tam.mml.2pl(responses, irtmodel = type, verbose = FALSE)$deviance / 2
  }
}

resident <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

invisible(gc())
cat("5", file = "/proc/self/clear_refs")
before <- resident("VmRSS")
times <- processor <- c()
while (length(times) < as.integer(arguments[5]) && sum(times) < as.numeric(arguments[6])) {
  taken <- system.time(log_likelihood <- fit())
  times <- c(times, taken[["elapsed"]])
  processor <- c(processor, taken[["user.self"]] + taken[["sys.self"]])
}
megabytes <- resident("VmHWM") - before
cat(sprintf("\n%f %f %f %f\n", min(times), megabytes, log_likelihood, min(processor)))
