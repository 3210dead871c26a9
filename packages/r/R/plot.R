plot.clustwise <- function(x, clustering = NULL, legend = "topright", ...) {
  max_legend_entries <- 20
  embedding <- cw_embedding(x, clustering)
  cluster_names <- attr(embedding, "cluster_names")
  cluster_count <- length(cluster_names)
  # The last style is that of noise.
  colours <- c(grDevices::hcl.colors(cluster_count, "Dark 3"), "grey60")
  symbols <- c(rep_len(c(16, 17, 15, 18), cluster_count), 4)
  styles <- match(embedding$cluster, as.vector(cluster_names, typeof(embedding$cluster)), nomatch = cluster_count + 1)
  defaults <- list(
    col = colours[styles], pch = symbols[styles], cex = if (nrow(embedding) > 1000) 0.5 else 1,
    xlab = attr(embedding, "titles")[1], ylab = attr(embedding, "titles")[2], main = attr(embedding, "clustering")
  )
  do.call(graphics::plot.default, c(list(embedding$x, embedding$y), utils::modifyList(defaults, list(...))))
  shown <- sort(unique(styles))
  if (!is.null(legend) && length(shown) <= max_legend_entries) {
    graphics::legend(legend,
      legend = c(cluster_names, "noise")[shown], col = colours[shown], pch = symbols[shown], title = "cluster"
    )
  }
  invisible(embedding)
}
