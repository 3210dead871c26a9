# Tests the installed package against the real program.
library(clustwise)
options(warn = 2)

assert_identical <- function(actual, expected) {
  if (!identical(actual, expected)) {
    stop(deparse1(substitute(actual)), " is ", deparse1(actual), ", expected ", deparse1(expected))
  }
}
assert_condition <- function(call, pattern, class = "error") {
  condition <- tryCatch(call, error = identity, warning = identity)
  stopifnot(inherits(condition, class))
  if (!grepl(pattern, conditionMessage(condition))) stop("unexpected message: ", conditionMessage(condition))
}
get_variables <- function(result, field) sapply(result$details$data$variables, `[[`, field)
initial_files <- list.files(tempdir())

# Comparing and predicting keep rows, names and digits.
flowers <- `row.names<-`(iris, paste("flower", 1:150))
result <- cw_compare(flowers, truth = "Species", methods = c("pam", "gaussian"), random = 5, stability = 0)
assert_identical(row.names(result$labels), row.names(flowers))
assert_identical(tabulate(result$labels$pam), c(50L, 45L, 55L))
calibrated <- unlist(result$details$clusterings[[1]]$calibrated)
assert_identical(unlist(result$indexes["pam", names(calibrated)]), calibrated)
stopifnot(abs(rowSums(result$probabilities) - 1) < 1e-5, any(grepl("pam", capture.output(result))))
new_rows <- flowers[c(150, 1, 2, 3), 4:1]
new_rows[3, ] <- NA
new_rows[4, ] <- 100
serialized <- serialize(result, NULL)
stopifnot(length(serialized) < 200000)
clustwise:::replace_idle_bridge(NULL)
prediction <- suppressMessages(predict(unserialize(serialized), new_rows))
assert_identical(prediction$cluster[1:3], c(result$labels[[result$pick]][c(150, 1)], NA))
assert_identical(prediction$far, c(FALSE, FALSE, NA, TRUE))
assert_identical(prediction$status, c("ok", "ok", "rejected", "far"))
assert_identical(attr(prediction, "drift")$rejected_rows, 1L)
assert_identical(row.names(prediction), row.names(new_rows))

exact <- cw_score(cbind(c(0, 0.1 + 0.2, 10, 10.1)), c(1, 1, 2, 2), scale = "none", random = 0, stability = 0)
assert_identical(exact$indexes$maxdiameter_raw, 0.1 + 0.2)

# A result that release 0.1.0 saved has no key, and holds its details and report.
released <- unclass(result)
released[c("key", "details", "report")] <- list(NULL, result$details, "<html>")
released <- structure(released[names(released) != "key"], class = "clustwise")
assert_identical(released$report, "<html>")
assert_identical(predict(released, flowers)$cluster, unname(fitted(result)))

# Methods of a result.
assert_identical(fitted(result, "pam"), stats::setNames(result$labels$pam, row.names(flowers)))
assert_condition(fitted(result, "absent"), "pam, gaussian")
assert_identical(summary(result)$clusters$size, tabulate(fitted(result)))
stopifnot(any(grepl("Petal", capture.output(summary(result)))))
profiles <- result$profiles
means <- profiles[profiles$column == "Petal.Width" & profiles$statistic == "mean", c("1", "2", "3")]
stopifnot(abs(unlist(means) - tapply(iris$Petal.Width, fitted(result), mean)) < 1e-4)
grDevices::pdf(NULL)
embedding <- plot(result, "pam", main = "PAM")
invisible(grDevices::dev.off())
assert_identical(embedding$cluster, result$labels[row.names(embedding), "pam"])
stopifnot(abs(stats::cor(embedding$x, stats::prcomp(iris[1:4], scale. = TRUE)$x[, 1])) > 0.999)

# Types and missing cells.
assert_identical(fitted(cw_cluster(cbind(1:4, 1:4) > 2, "ward", k = 2)), c(1L, 1L, 2L, 2L))
unusual <- "\u00c5\\'\n%"
ages <- c("<18", "18, on", "old")
mixed <- data.frame(
  "it's, \"x\"" = c(1L, 2L, NA, 40L, 41L, 47L, NA), zip = factor(c(10, 10, 10, 99, 99, 99, NA)),
  age = ordered(ages[c(1, 1, 2, 3, 3, 3, NA)], ages), land = c("NA", "NA", "NA", unusual, unusual, NA, NA),
  "a, b" = c(1.5, 2, 1, 7, 3, 1, 2),
  check.names = FALSE
)
gower <- cw_cluster(mixed, "pam", k = 2, metric = "gower", ignore = "a, b", weights = c(zip = 2))
assert_identical(fitted(gower), c(1L, 1L, 1L, 2L, 2L, 2L, NA))
assert_identical(get_variables(gower, "name"), names(mixed)[1:4])
assert_identical(get_variables(gower, "kind"), c("numeric", "categorical", "ordinal", "categorical"))
assert_identical(get_variables(gower, "levels"), list(NULL, c("10", "99"), ages, c("NA", unusual)))
assert_identical(predict(gower, mixed[c(5, 1), ])$cluster, c(2L, 1L))

set.seed(1)
groups <- rep(1:2, each = 30)
days <- 19000 + 400 * groups + sample(30, 60, replace = TRUE)
temporal <- data.frame(
  joined = as.Date(days, origin = "1970-01-01"),
  seen = as.POSIXct(86400 * rev(days) + stats::runif(60, 0, 80000), origin = "1970-01-01", tz = "Asia/Tokyo"),
  wait = as.difftime(10 * groups + stats::runif(60), units = "mins")
)
dated <- cw_compare(temporal, k = 2, stability = 0)
assert_identical(get_variables(dated, "role"), c("date", "date", "duration"))
expected_means <- c(mean(days), mean(as.double(temporal$seen)) / 86400, mean(as.double(temporal$wait, units = "secs")))
stopifnot(abs(get_variables(dated, "mean") - expected_means) < 1e-4)

# A matrix column, a list column and a table keep their rows.
values <- matrix(stats::rnorm(90), 30) + 8 * rep(0:1, each = 15)
cluster_two <- function(data) cw_cluster(data, "ward", k = 2)
nested <- cluster_two(data.frame(a = values[, 1]^2, m = I(values)))
assert_identical(nested$details$data$columns, c("a", "m.1", "m.2", "m.3"))
assert_identical(fitted(nested), rep(1:2, each = 15))
listed <- cluster_two(list2DF(list(e = lapply(1:30, function(row) values[row, ]))))
assert_identical(listed$details$data$columns, c("e[1]", "e[2]", "e[3]"))
assert_identical(listed$details$data$variables[[2]]$mean, cluster_two(I(values))$details$data$variables[[2]]$mean)
counts <- cluster_two(table(mtcars$carb, mtcars$gear))
assert_identical(row.names(counts$labels), c("1", "2", "3", "4", "6", "8"))
assert_identical(counts$details$data$columns, c("3", "4", "5"))

# A sparse matrix gives the result of the dense one, whatever its storage.
dense <- values * (abs(values) > 1)
dimnames(dense) <- list(paste0("r", 1:30), c("a", "b", "c"))
for (cells in list(dense, tcrossprod(dense) + diag(30))) {
  sparse <- cluster_two(Matrix::Matrix(cells, sparse = TRUE))
  assert_identical(sparse$details$data, cluster_two(cells)$details$data)
  assert_identical(predict(sparse, Matrix::Matrix(cells, sparse = TRUE))$cluster, unname(fitted(sparse)))
}

# A dist gives hclust's partition.
states <- dist(scale(USArrests))
assert_identical(fitted(cw_cluster(states, "average", k = 4)), cutree(hclust(states, "average"), 4))

# Scoring keeps the user's names, and does not guess at the order of rows.
labellings <- list("=mine" = iris$Species, id = rep(1:2, 75))
scored <- cw_score(flowers[1:4], labellings, truth = iris$Species, random = 5, stability = 0)
assert_identical(names(scored$labels), c("=mine", "id"))
stopifnot(scored$indexes["=mine", "ari"] == 1)
assert_identical(predict(scored, flowers, "=mine")$cluster, as.character(iris$Species))
assert_identical(unname(fitted(scored, "=mine")), as.character(iris$Species))
assert_identical(cw_rules(scored, "=mine")$cluster, levels(iris$Species))
assert_identical(cw_embedding(scored, "=mine")$cluster, as.character(iris$Species))
assert_condition(cw_score(flowers, result$labels[150:1, ]), "row names")

searched <- cw_search(iris[1:4],
  methods = c("kmeans", "dbscan"), k = 2:4, grid = list(eps = c(0.5, 1), minpts = 5), random = 5, stability = 0
)
assert_identical(nrow(searched$indexes), 5L)
assert_identical(searched$winners["asw", "asw_raw"], max(searched$indexes$asw_raw, na.rm = TRUE))
stopifnot(searched$winners["asw", "clustering"] %in% names(searched$labels))

# The report, in a file and in a notebook.
page <- cw_report(result)
stopifnot(any(grepl("<title>flowers", readLines(page, encoding = "UTF-8", warn = FALSE), fixed = TRUE)))
unlink(page)
stopifnot(grepl("^<iframe [^<>]+></iframe>$", repr::repr_html(result)))
knitr::opts_knit$set(rmarkdown.pandoc.to = "html")
stopifnot(grepl("^\n```\\{=html\\}\n<iframe [^<>\n]+></iframe>\n```\n$", knitr::knit_print(result)))

# Warnings and errors name R arguments, and no shell sees an argument.
assert_condition(cw_cluster(iris, "pam", k = 3), "Species.*ignore =", "clustwise_warning")
assert_condition(cw_compare(iris, methods = "kmaens"), "kmaens.*kmeans", "clustwise_error")
assert_condition(cw_compare(iris, exact_row = 5), "did you mean exact_rows", "clustwise_error")
assert_condition(cw_compare(iris, truth = "$(x); y"), "[$][(]x[)]; y", "clustwise_error")

# Leaving a call early stops the program.
large <- matrix(stats::rnorm(60000), ncol = 10)
stop_run <- function(stage, done) stop("cancelled at ", stage)
assert_condition(cw_compare(large, methods = "nine", progress = stop_run), "cancelled at")
clustwise:::replace_idle_bridge(NULL)
assert_identical(ps::ps_children(), list())

# cw_install extracts the program from an archive.
user_directory <- tempfile()
archive_directory <- file.path(user_directory, "clustwise_0.1.0")
dir.create(archive_directory, recursive = TRUE)
stopifnot(file.copy(clustwise:::find_program(), file.path(archive_directory, clustwise:::get_program_name())))
working_directory <- setwd(user_directory)
utils::tar("release.tar.gz", basename(archive_directory), "gzip", compression_level = 0, tar = "internal")
search_path <- Sys.getenv("PATH")
Sys.setenv(R_USER_DATA_DIR = user_directory, CLUSTWISE = "", PATH = "")
assert_condition(cw_compare(iris), "not found.*cw_install", "clustwise_error")
assert_condition(cw_install("absent.zip"), "does not exist", "clustwise_error")
suppressMessages(cw_install("release.tar.gz"))
assert_identical(fitted(cluster_two(values)), rep(1:2, each = 15))
Sys.setenv(PATH = search_path)
setwd(working_directory)
unlink(user_directory, recursive = TRUE)

assert_identical(list.files(tempdir()), initial_files)
