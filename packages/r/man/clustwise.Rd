\name{clustwise}
\alias{clustwise}
\alias{cw_compare}
\alias{cw_cluster}
\alias{cw_score}
\alias{cw_search}
\title{Compare Clusterings of a Data Frame and Choose One}
\description{
\code{cw_compare} clusters the data in many ways, recommends one clustering and explains it. \code{cw_cluster} runs
one method, \code{cw_score} evaluates labels made elsewhere, and \code{cw_search} tries grids of parameters.

The work is done by the program \command{clustwise}; see \code{\link{cw_install}}. Its errors are conditions of the
class \code{clustwise_error}. A column that it leaves out raises a warning of the class \code{clustwise_warning}.
}
\usage{
cw_compare(data, ...)
cw_cluster(data, method, ...)
cw_score(data, labels, ...)
cw_search(data, ...)
}
\arguments{
  \item{data}{A data frame, a matrix, a sparse matrix, a \code{table} or a \code{dist}. Factors, dates and durations
    keep their types, and ordered factors their order. A column may be a matrix or a list of numeric vectors.}
  \item{...}{The program's flags, with \code{_} for \code{-}: \code{k = 2:6}, \code{methods = c("pam", "ward")},
    \code{across_k = TRUE}, \code{param = list(starts = 20)}. \command{clustwise compare --help} lists them.
    \code{truth} is a column's name or a vector. \code{out = "directory"} keeps the files of a run.
    \code{progress} is \code{TRUE}, \code{FALSE}, or a function of the stage and the completed share.}
  \item{method}{A method's name.}
  \item{labels}{A vector of labels, or a list, matrix or data frame of several. Noise is -1 or \code{NA}.}
}
\value{
A list that prints as the program's summary, and that a notebook shows as the report. The parts from \code{winners} on
are computed when \code{$} or \code{[[} asks for them.
  \item{labels}{The data's rows by the clusterings (of a search, its winners): 1 to K or the labels given to
    \code{cw_score}, -1 for noise,
    \code{NA} if dropped.}
  \item{indexes}{A row for each clustering: calibrated indexes by name, raw ones as \code{NAME_raw},
    agreement and fit.}
  \item{probabilities}{The data's rows by the mixtures' clusters, if any were fitted.}
  \item{pick}{The name of the recommended or only clustering.}
  \item{summary, json}{The printed summary, and the text of \file{result.json}.}
  \item{winners}{Of a search, the row of \code{indexes} for each index's overall winner.}
  \item{rules, profiles, embedding}{See \code{\link{cw_rules}}.}
  \item{details, report}{\file{result.json} as a list, and the text of the HTML report.}
}
\seealso{\code{\link{predict.clustwise}} for the methods of a result.}
\examples{
result <- cw_compare(iris, truth = "Species")
table(fitted(result), iris$Species)
result$indexes[, c("asw", "entropy", "ari")]
}
