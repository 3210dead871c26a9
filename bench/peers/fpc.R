# Times one random clustering of each kind in fpc, with the indexes of the profile.
# Arguments: the prepared table, and a table of labels whose first column gives K.
files <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(files[1]))
labels <- read.csv(files[2])[[1]]
d <- dist(x)
kinds <- list(fpc::stupidkcentroids, fpc::stupidknn, fpc::stupidkfn, fpc::stupidkaven)

set.seed(1)
seconds <- system.time(for (kind in kinds) {
  random <- kind(d, max(labels))
  if (is.list(random)) random <- random$partition
  fpc::cqcluster.stats(d, random)
  fpc::distrsimilarity(x, random)
})[["elapsed"]]

asw <- mean(cluster::silhouette(labels, d)[, "sil_width"])
cat(jsonlite::toJSON(list(seconds = seconds, asw = asw), auto_unbox = TRUE, digits = NA))
