# Times mclust's choice among its 14 covariance models at one K.
# Arguments: the prepared table and K.
suppressPackageStartupMessages(library(mclust))
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(arguments[1]))
k <- as.integer(arguments[2])

set.seed(1)
seconds <- system.time(fit <- tryCatch(Mclust(x, G = k, verbose = FALSE), error = function(e) NULL))[["elapsed"]]
failed <- is.null(fit) || length(unique(fit$classification)) != k
result <- list(cpu = seconds, failed = failed, bic = if (failed) NA else unname(fit$bic))
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA, na = "null"))
