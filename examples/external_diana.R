# A method for clustwise, in R: divisive clustering from the package cluster.
#
#   clustwise compare examples/iris.csv --truth species \
#     --external 'diana=Rscript examples/external_diana.R'
#
# The prepared table comes as CSV on standard input, and K and a seed as the
# last two arguments. Print one label per row, and nothing else.

arguments <- as.integer(tail(commandArgs(trailingOnly = TRUE), 2))
k <- arguments[1]
set.seed(arguments[2])
x <- as.matrix(read.csv(file("stdin")))

labels <- cutree(as.hclust(cluster::diana(x)), k)

writeLines(as.character(labels))
