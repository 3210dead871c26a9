# Writes labelled test tables from the data sets of R packages, and their manifest, to a directory:
#   Rscript tools/train/real_data.R DIRECTORY
# It needs the packages ade4, carData, dslabs, kernlab, MASS, mlbench, modeldata, rpart, rrcov, sn and TH.data.

output_directory <- commandArgs(TRUE)[1]
dir.create(output_directory, showWarnings = FALSE)
set.seed(1)

load_data_set <- function(name, package) {
  loaded <- new.env()
  data(list = name, package = package, envir = loaded)
  loaded[[name]]
}

select_numeric <- function(x) Filter(is.numeric, as.data.frame(x))

# Keeps at most max_rows rows that have a class and 70% of their cells. Factors become text.
write_data_set <- function(name, x, class, max_rows = 1200) {
  x <- as.data.frame(x)
  rows <- which(!is.na(class) & rowMeans(is.na(x)) < 0.3)
  if (length(rows) > max_rows) rows <- sort(sample(rows, max_rows))
  x <- Filter(function(column) length(unique(na.omit(column))) > 1, x[rows, ])
  x[] <- lapply(x, function(column) {
    if (is.numeric(column)) column else ifelse(is.na(column), NA, paste("level", as.integer(factor(column))))
  })
  names(x) <- paste0("v", seq_along(x))
  x$class <- paste0("c", as.integer(factor(class[rows])))
  file <- paste0(name, ".csv")
  write.csv(x, file.path(output_directory, file), row.names = FALSE, na = "")
  data.frame(file, truth = "class", k = length(unique(x$class)))
}

# columns holds indexes or names, or is a function of the table.
export_table <- function(name, package, columns, class, ...) {
  source <- as.data.frame(load_data_set(name, package))
  x <- if (is.function(columns)) columns(source) else source[columns]
  write_data_set(tolower(name), x[setdiff(names(x), class)], source[[class]], ...)
}

tissue <- load_data_set("tissue_gene_expression", "dslabs")
two_digits <- load_data_set("mnist_27", "dslabs")$train
gapminder <- load_data_set("gapminder", "dslabs")
countries <- gapminder[gapminder$year == 1990, ]
manifest <- rbind(
  write_data_set("tissue", tissue$x, tissue$y),
  write_data_set("mnist27", two_digits[2:3], two_digits$y),
  write_data_set("countries", countries[3:7], countries$continent),
  export_table("olive", "dslabs", 3:10, "area"),
  export_table("stars", "dslabs", 2:3, "type"),
  export_table("DNA", "mlbench", 61:120, "Class", 800),
  export_table("Shuttle", "mlbench", identity, "Class"),
  export_table("fish", "rrcov", 1:6, "Species"),
  export_table("fruit", "rrcov", identity, "cultivar"),
  export_table("hemophilia", "rrcov", 1:2, "gr"),
  export_table("olitos", "rrcov", 1:25, "grp"),
  export_table("pottery", "rrcov", 1:6, "origin"),
  export_table("salmon", "rrcov", 2:3, "Origin"),
  export_table("wolves", "rrcov", select_numeric, "location"),
  export_table("OsloTransect", "rrcov", 14:38, "X.MAT"),
  export_table("cells", "modeldata", select_numeric, "class", 800),
  export_table("scat", "modeldata", function(x) select_numeric(x)[-1], "Species"),
  export_table("two_class_dat", "modeldata", 1:2, "Class"),
  export_table("hpc_data", "modeldata", identity, "class"),
  export_table("credit_data", "modeldata", identity, "Status"),
  export_table("oils", "modeldata", select_numeric, "class"),
  export_table("ad_data", "modeldata", select_numeric, "Class"),
  export_table("crickets", "modeldata", select_numeric, "species"),
  export_table("penguins", "modeldata", identity, "species"),
  export_table("wa_churn", "modeldata", function(x) x[-1], "contract"),
  export_table("survey", "MASS", identity, "Sex"),
  export_table("cabbages", "MASS", 3:4, "Cult"),
  export_table("UScereal", "MASS", identity, "mfr"),
  export_table("musk", "kernlab", identity, "Class"),
  export_table("promotergene", "kernlab", identity, "Class"),
  export_table("income", "kernlab", identity, "HOUSEHOLDER"),
  export_table("BEPS", "carData", identity, "vote"),
  export_table("Chile", "carData", identity, "vote"),
  export_table("Duncan", "carData", identity, "type"),
  export_table("Prestige", "carData", c(1:4, 6), "type"),
  export_table("Soils", "carData", 6:14, "Depth"),
  export_table("UN", "carData", 3:7, "group"),
  export_table("UN98", "carData", identity, "region"),
  export_table("Salaries", "carData", identity, "rank"),
  export_table("barolo", "sn", identity, "reseller"),
  export_table("tortues", "ade4", identity, "sexe"),
  export_table("GlaucomaM", "TH.data", identity, "Class"),
  export_table("GBSG2", "TH.data", identity, "menostat"),
  export_table("stagec", "rpart", identity, "ploidy")
)
write.csv(manifest, file.path(output_directory, "study.csv"), row.names = FALSE, quote = FALSE)
