"""Derive labelled tables from a directory of CSV files, by holding out one categorical column as the classes.

    python tools/train/derive_tables.py SOURCE_DIRECTORY OUTPUT_DIRECTORY [MANIFEST...]

It writes the tables and their manifest, study.csv. To keep test tables out of the training, it skips a source that has
a column with the same frequencies as an earlier source or a table of the given manifests, and those named in EXCLUDED.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MIN_ROWS, MAX_ROWS, MAX_COLUMNS = 50, 1000, 200
MAX_LEVELS, MIN_CLASS_ROWS, MAX_CLASS_SHARE = 30, 5, 0.92
MIN_KAPPA, TABLES_PER_SOURCE = 0.3, 2

# Synthetic records, field trials, and copies or parts of the test tables and of the UCI repository's.
EXCLUDED = re.compile(
    r"admiral|pharmaverse|agridat|fake|MLDataR|heart_?(disease|failure)|cervical|pima|shuttle|thyroid|spam|cars93|peng"
    r"|oslo|gapminder|_(survey|BEPS|Chile|Prestige|UN98|cells|credit_data|hpc_cv|wa_churn)$",
    re.IGNORECASE,
)


def list_fingerprints(table: pd.DataFrame) -> set[tuple[int, ...]]:
    """Identify the table's columns by the frequencies of their values, which no renaming or recoding changes."""
    frequencies = [tuple(table[name].value_counts()) for name in table]
    fingerprints = {counts for counts in frequencies if len(set(counts)) >= 5}
    return fingerprints | {(len(table), *sorted(len(counts) for counts in frequencies if len(counts) > 10))}


def is_trait(column: pd.Series) -> bool:
    """Tell a measurement or category from an identifier, a design index, free text or a mostly empty column."""
    level_count = column.nunique()
    if level_count < 2 or column.isna().mean() > 0.4:
        return False
    if not pd.api.types.is_numeric_dtype(column):
        return bool(level_count <= MAX_LEVELS)
    is_balanced_design = level_count > 4 and len(column) > level_count and column.value_counts().nunique() == 1
    is_sorted = (
        level_count > MAX_LEVELS and column.dropna().is_monotonic_increasing and (column.dropna() % 1 == 0).all()
    )
    return bool(np.isfinite(column.dropna()).all()) and not is_balanced_design and not is_sorted


def encode_columns(table: pd.DataFrame) -> NDArray[np.float64]:
    """Return standardised ranks of the numeric columns beside indicators of the others."""
    ranks = table.select_dtypes("number").rank()
    blocks = [((ranks - ranks.mean()) / ranks.std()).fillna(0)]
    blocks += [pd.get_dummies(table[name], dtype=float) for name in table if name not in ranks]
    return np.hstack([block.to_numpy(dtype=float) for block in blocks])


def measure_kappa(coordinates: NDArray[np.float64], classes: NDArray[np.intp]) -> float:
    """Return Cohen's kappa of the leave-one-out nearest-centroid classifier."""
    indicators = np.eye(classes.max() + 1)[classes]
    sizes = indicators.sum(axis=0)
    centroids = indicators.T @ coordinates / sizes[:, None]
    squares = (coordinates**2).sum(axis=1)[:, None] - 2 * coordinates @ centroids.T + (centroids**2).sum(axis=1)
    predicted = (squares * (sizes / (sizes - indicators)) ** 2).argmin(axis=1)
    chance = np.bincount(predicted, minlength=len(sizes)) @ sizes / len(classes) ** 2
    return float(((predicted == classes).mean() - chance) / (1 - chance))


def is_recoding(column: pd.Series, classes: NDArray[np.intp]) -> bool:
    """Report whether the column's few levels almost determine the classes, or the classes its levels."""
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    if len(levels) > MAX_LEVELS:
        return False
    counts = np.zeros((len(levels), classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    error_counts = [len(codes) - counts.max(axis=axis).sum() for axis in (0, 1)]
    return bool(min(error_counts) <= 0.002 * len(codes))


def derive_tables(source: pd.DataFrame) -> Iterator[tuple[float, pd.DataFrame]]:
    """Yield a table for each column that can serve as the classes, with how well the other columns predict it."""
    level_counts = source.nunique()
    names = [name for name in source if level_counts[name] <= 2 or not pd.api.types.is_numeric_dtype(source[name])]
    for name in names[:3] + names[3:][-5:]:  # Outcomes tend to be the first or last columns.
        sizes = source[name].value_counts()
        sizes = sizes[sizes >= MIN_CLASS_ROWS]
        if (
            len(sizes) < 2
            or sizes.sum() < max(MIN_ROWS, 0.8 * len(source))
            or sizes.max() > MAX_CLASS_SHARE * sizes.sum()
        ):
            continue
        rows = source[source[name].isin(sizes.index)]
        classes = pd.factorize(rows[name])[0]
        table = rows[[other for other in rows if not is_recoding(rows[other], classes)]]
        if len(table.columns) >= 4:
            yield measure_kappa(encode_columns(table), classes), table.copy().assign(known_class=classes)


def main(source_directory: Path, output_directory: Path, manifests: list[Path]) -> None:
    """Write the best predictable tables of each source."""
    seen: set[tuple[int, ...]] = set()
    for manifest in manifests:
        for file in pd.read_csv(manifest)["file"]:
            seen |= list_fingerprints(pd.read_csv(manifest.parent / file))
    output_directory.mkdir(exist_ok=True)
    entries = []
    for path in sorted(source_directory.rglob("*.csv")):
        group = f"{path.parent.name}_{path.stem}"
        source = pd.read_csv(path, index_col=0, low_memory=False, encoding_errors="replace")
        if EXCLUDED.search(group) or len(source) < MIN_ROWS or not 4 < len(source.columns) <= MAX_COLUMNS:
            continue
        fingerprints = list_fingerprints(source)
        if fingerprints & seen:
            continue
        seen |= fingerprints
        source = source[[name for name in source if is_trait(source[name])]]
        source = source.sample(min(len(source), MAX_ROWS), random_state=0)
        source = source[[name for name in source if source[name].nunique() > 1]]
        ranked = sorted(derive_tables(source), key=lambda entry: -entry[0])
        for index, (kappa, table) in enumerate(ranked[:TABLES_PER_SOURCE]):
            if kappa >= MIN_KAPPA:
                entries.append({"file": f"{group}_{index}.csv", "truth": "known_class", "group": group})
                table.to_csv(output_directory / entries[-1]["file"], index=False)
    pd.DataFrame(entries).to_csv(output_directory / "study.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(argument) for argument in sys.argv[3:]])
