# Converts the user's data to a list with these elements:
#   row_count, row_names  As in a data frame.
#   index                 The row names if they are not 1 to n, and otherwise NULL.
#   columns               A named list of vectors.
#   sparse                NULL, or the names of a sparse matrix's columns and its entries, with indexes from 0.
convert_table <- function(data) {
  if (is.character(data) && length(data) == 1) {
    stop("data must be a data frame, a matrix or a dist; for a file, use read.csv or the command", call. = FALSE)
  }
  if (inherits(data, "sparseMatrix")) return(convert_sparse_matrix(data))
  if (inherits(data, c("dist", "ftable", "Matrix"))) data <- as.matrix(data)
  if (is.array(data) && is.logical(data)) storage.mode(data) <- "integer"
  if (is.array(data)) data <- flatten_array(data)
  data <- as.data.frame(data)
  new_table(attr(data, "row.names"), split_columns(data))
}

new_table <- function(row_names, columns, sparse = NULL) {
  has_index <- !is_default_row_names(row_names) && !"row_name" %in% names(columns)
  list(
    row_count = length(row_names), row_names = row_names, index = if (has_index) row_names,
    columns = columns, sparse = sparse
  )
}

is_default_row_names <- function(row_names) {
  expected <- seq_along(row_names)
  identical(row_names, if (is.character(row_names)) as.character(expected) else expected)
}

# Returns a plain matrix with a row for each index of the first dimension. as.data.frame would melt a table().
flatten_array <- function(array) {
  if (is.matrix(array)) return(unclass(array))
  if (length(dim(array)) == 1) return(matrix(array, dimnames = list(dimnames(array)[[1]], NULL)))
  as.data.frame(unclass(array))
}

convert_sparse_matrix <- function(data) {
  # The conversions expand symmetric, triangular, diagonal and pattern matrices.
  general <- methods::as(methods::as(data, "CsparseMatrix"), "generalMatrix")
  entries <- methods::as(methods::as(general, "dMatrix"), "TsparseMatrix")
  row_names <- if (is.null(rownames(data))) seq_len(nrow(data)) else make.unique(rownames(data))
  column_names <- if (is.null(colnames(data))) character(ncol(data)) else colnames(data)
  new_table(row_names, list(), list(names = column_names, rows = entries@i, columns = entries@j, values = entries@x))
}

# Returns the columns as vectors. A matrix, a nested data frame or a list of numeric vectors gives several.
split_columns <- function(data) {
  columns <- as.list(data)
  is_nested <- vapply(columns, function(column) is.list(column) || !is.null(dim(column)), TRUE)
  if (!any(is_nested)) return(columns)
  do.call(c, unname(Map(split_column, columns, names(columns))))
}

split_column <- function(column, name) {
  if (is_vector_list(column)) {
    width <- max(lengths(column))
    column[lengths(column) < width] <- list(rep(NA_real_, width))
    parts <- as.data.frame(matrix(unlist(column, use.names = FALSE), ncol = width, byrow = TRUE))
    return(stats::setNames(as.list(parts), if (width == 1) name else paste0(name, "[", seq_len(width), "]")))
  }
  if (is.null(dim(column))) return(stats::setNames(list(column), name))
  if (inherits(column, "Matrix")) column <- as.matrix(column)
  suffixes <- if (is.matrix(column)) colnames(column)
  parts <- split_columns(if (is.array(column)) as.data.frame(flatten_array(column)) else column)
  if (is.null(suffixes)) suffixes <- if (is.data.frame(column)) names(parts) else seq_along(parts)
  stats::setNames(parts, if (length(parts) == 1) name else paste(name, suffixes, sep = "."))
}

# Reports whether each cell is a numeric vector of one length, or is NULL or NA.
is_vector_list <- function(column) {
  if (!is.list(column) || !is.null(dim(column)) || inherits(column, "POSIXlt")) return(FALSE)
  is_missing <- lengths(column) == 0 | is.na(column)
  present <- unclass(column)[!is_missing]
  length(unique(lengths(present))) == 1 && all(vapply(present, is.numeric, TRUE))
}

# Returns a table of one or several labellings of the rows of table. argument names them in errors and by default.
convert_labels <- function(labels, table, argument) {
  if (is.matrix(labels)) labels <- as.data.frame(unclass(labels))
  row_names <- if (is.data.frame(labels) && !is_default_row_names(attr(labels, "row.names"))) row.names(labels)
  if (!is.list(labels)) labels <- stats::setNames(list(labels), argument)
  if (is.null(names(labels))) names(labels) <- paste0(argument, seq_along(labels))
  list(row_count = table$row_count, columns = lapply(labels, validate_row_alignment, table, argument, row_names))
}

# Returns values if they are in the order of the table's rows. A guess at their order could be silently wrong.
validate_row_alignment <- function(values, table, argument, row_names = NULL) {
  if (length(values) != table$row_count) {
    stop(argument, " has ", length(values), " rows, but the data have ", table$row_count, call. = FALSE)
  }
  if (is.null(row_names)) row_names <- names(values)
  expected <- as.character(table$row_names)
  if (!is.null(row_names) && !identical(row_names, expected) && any(row_names %in% expected)) {
    stop("the names of ", argument, " are not the data's row names; reorder them, or remove them to match by position",
      call. = FALSE
    )
  }
  unname(values)
}
