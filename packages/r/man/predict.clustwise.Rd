\name{predict.clustwise}
\alias{predict.clustwise}
\alias{fitted.clustwise}
\alias{summary.clustwise}
\alias{plot.clustwise}
\alias{cw_rules}
\alias{cw_profiles}
\alias{cw_embedding}
\alias{cw_report}
\title{Use a Result}
\description{Assign new rows, describe and plot the clusters, or write and show the HTML report.}
\usage{
\method{predict}{clustwise}(object, newdata, clustering = NULL, ...)
\method{fitted}{clustwise}(object, clustering = NULL, ...)
\method{summary}{clustwise}(object, clustering = NULL, ...)
\method{plot}{clustwise}(x, clustering = NULL, legend = "topright", ...)
cw_rules(x, clustering = NULL)
cw_profiles(x, clustering = NULL)
cw_embedding(x, clustering = NULL)
cw_report(x, file = tempfile("clustwise", fileext = ".html"), open = interactive())
}
\arguments{
  \item{object, x}{A result of \code{\link{cw_compare}} or its relatives.}
  \item{newdata}{A table with the training data's columns.}
  \item{clustering}{A clustering's name; by default the recommended one.}
  \item{legend}{The legend's position, or \code{NULL} for none.}
  \item{...}{For \code{predict}, the flags of \command{clustwise predict}. For \code{plot}, graphical parameters.}
  \item{file}{Where to write the report.}
  \item{open}{Whether to show it in the viewer or browser.}
}
\value{
\code{predict} returns a data frame with the columns \code{cluster}, \code{distance} (to the nearest training
row), \code{far} (unlike any cluster), \code{status} and \code{reason}. Its attribute \code{drift} compares the rows
with the training data.

\code{fitted} returns each row's cluster: 1 to K or the given label, -1 for noise, \code{NA} if dropped.

\code{cw_rules} returns each cluster's name, size and rule, with the rule's precision and recall; \code{summary} holds
that as \code{clusters}. \code{cw_profiles} returns statistics of each column, overall and by cluster.
\code{cw_embedding} returns the coordinates and cluster of each row that the report and \code{plot} draw.
}
\examples{
result <- cw_cluster(iris[1:4], "pam", k = 3)
summary(result)
plot(result)
predict(result, iris[c(1, 51, 101), ])
}
