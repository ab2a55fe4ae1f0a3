# edgeR's and limma's p-values for each case that power.py wrote: Rscript peers.R IN OUT.
suppressMessages(library(edgeR))
paths <- commandArgs(TRUE)
input <- file(paths[1], "rb")
output <- file(paths[2], "wb")

read_matrix <- function() {
  shape <- readBin(input, "double", 2)
  if (length(shape)) matrix(readBin(input, "double", prod(shape)), shape[1], byrow = TRUE)
}

write_tested <- function(p_values, is_tested) {
  writeBin(replace(rep(NA_real_, length(is_tested)), is_tested, p_values), output)
}

write_limma <- function(levels, design, weights = NULL) {
  force(weights)  # It is read from the input, even if nothing is tested.
  is_tested <- rowSums(!is.na(levels)) > ncol(design)
  if (sum(is_tested) < 2) return(write_tested(NA_real_, is_tested))
  fit <- suppressWarnings(lmFit(levels[is_tested, ], design, weights = weights[is_tested, ]))
  write_tested(suppressWarnings(eBayes(fit, trend = TRUE))$p.value[, ncol(design)], is_tested)
}

while (!is.null(design <- read_matrix())) {
  counts <- read_matrix()
  is_tested <- rowSums(counts) >= 5
  counted <- DGEList(counts[is_tested, , drop = FALSE], lib.size = colSums(counts))
  counted <- estimateDisp(counted, design, trend.method = "none")
  write_tested(glmLRT(glmFit(counted, design))$table$PValue, is_tested)
  write_tested(glmQLFTest(glmQLFit(counted, design))$table$PValue, is_tested)

  medians <- read_matrix()
  write_limma(medians, design, weights = read_matrix())
  write_limma(medians, design)
  write_limma(read_matrix(), design)
}
