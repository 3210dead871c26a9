"""`clustwise compare FILE` with no flags. A result is the K of the recommendation and its ARI with the classes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io

from harness import Bench, Labels, Matrix, Row, Run, compute_ari, job
from recipes import RecipeRun, time_sweep, time_umap_hdbscan
from simulation import generate_manifolds, generate_mixed_table, generate_sparse_counts, generate_unequal_clusters

MIN_ROWS_FOR_SPEEDUP = 2000  # Smaller tables must only match the peer's time.
SUFFICIENT_SECONDS = 0.5  # A run this short meets any speed target.

GRID_ROW_COUNTS = 100, 1000, 10_000, 100_000, 1_000_000
GRID_COLUMN_COUNTS = 2, 10, 100, 1000, 5000
MAX_GROWTH = 12  # Of time and memory, from one grid point to the next in rows or in columns.
MAX_INVERSION = 1.5  # Of the time of a table over that of a larger one.

Shape = tuple[int, int]


def format_shape(shape: tuple[int, ...]) -> str:
    return f"{shape[0]:,} × {shape[1]:,}"


def format_result(classes: Labels, labels: Labels) -> str:
    return f"K={len(np.unique(labels[labels >= 0]))}, ARI {compute_ari(classes[: len(labels)], labels):.2f}"


def measure_default_run(bench: Bench, name: str, path: Path, classes: Labels, peer: RecipeRun | None = None) -> Row:
    """Times the run with no flags. The file has no class column."""
    ours = bench.run_with_result("compare", path)
    result = ours.json
    pick_name = result["advice"]["picks"][result["advice"]["aim"]]["name"]
    labels = next(np.array(c["labels"]) for c in result["clusterings"] if c["name"] == pick_name)
    row = Row(f"no flags, {name}", ours, our_result=format_result(classes, labels))
    if peer:
        row.peer, row.peer_seconds = peer.description, peer.seconds
        row.peer_result = format_result(classes, peer.labels)
        if ours.seconds <= SUFFICIENT_SECONDS:
            row.max_seconds = SUFFICIENT_SECONDS
        else:
            row.min_speedup = 2 if len(classes) >= MIN_ROWS_FOR_SPEEDUP else 1
    return row


def compare_on_data_sets(
    bench: Bench, names: Iterable[str], time_recipe: Callable[[Matrix], RecipeRun]
) -> Iterator[Row]:
    """Only the peer gets the manifest's scale. Data sets that no manifest lists are skipped."""
    for data in filter(None, map(bench.find_data_set, names)):
        frame = pd.read_csv(data.path).drop(columns=data.truth)
        name, path = f"{data.name}, {format_shape(frame.shape)}", bench.write_csv(data.path.name, frame)
        yield measure_default_run(bench, name, path, data.classes, time_recipe(data.matrix))


def compare_on_simulated(bench: Bench, shape: Shape) -> Row:
    x, classes = generate_unequal_clusters(*shape)
    path, peer = bench.write_csv("simulated.csv", x), time_sweep(standardize(x))
    return measure_default_run(bench, f"simulated, {format_shape(shape)}", path, classes, peer)


def standardize(x: Matrix) -> Matrix:
    return np.asarray((x - x.mean(axis=0)) / x.std(axis=0))


@job
def small(bench: Bench) -> Iterator[Row]:
    return compare_on_data_sets(bench, ["iris", "vehicle", "segment", "satellite", "s1"], time_sweep)


@job
def wide(bench: Bench) -> Iterator[Row]:
    return compare_on_data_sets(bench, ["mnist", "warppie10p"], time_sweep)


@job
def simulated(bench: Bench) -> Iterator[Row]:
    for shape in (2000, 3), (2000, 10), (3000, 40), (5000, 20), (10_000, 5):
        yield compare_on_simulated(bench, shape)


@job
def letters(bench: Bench) -> Iterator[Row]:
    return compare_on_data_sets(bench, ["letters20k"], time_sweep)


@job
def umap_mnist(bench: Bench) -> Iterator[Row]:
    return compare_on_data_sets(bench, ["mnist"], time_umap_hdbscan)


@job
def umap_large(bench: Bench) -> Iterator[Row]:
    x, classes = generate_manifolds(100_000, 384)
    path = bench.scratch / "embeddings.npy"
    np.save(path, x.astype(np.float32))
    row = measure_default_run(bench, f"simulated .npy, {format_shape(x.shape)}", path, classes, time_umap_hdbscan(x))
    row.max_mb = 2000
    yield row


@job
def medium(bench: Bench) -> Iterator[Row]:
    row = compare_on_simulated(bench, (100_000, 50))
    row.max_mb = 1000
    yield row


@job
def million(bench: Bench) -> Iterator[Row]:
    row = compare_on_simulated(bench, (1_000_000, 10))
    row.max_seconds, row.max_mb = 20, 1500
    yield row


@job
def mixed(bench: Bench) -> Iterator[Row]:
    """The peer gets means for missing cells and one-hot categories, all standardised."""
    frame, classes = generate_mixed_table(1_000_000)
    encoded = pd.get_dummies(frame, dtype=float)
    peer = time_sweep(standardize(encoded.fillna(encoded.mean()).to_numpy(np.float64)))
    path = bench.write_csv("mixed.csv", frame)
    row = measure_default_run(bench, f"simulated mixed types, {format_shape(frame.shape)}", path, classes, peer)
    row.max_seconds, row.max_mb = 60, 2000
    yield row


@job
def sparse(bench: Bench) -> Iterator[Row]:
    """As a dense table this would take 3.2 GB."""
    counts, classes = generate_sparse_counts(20_000, 20_000, mean_count=0.05)
    path = bench.scratch / "counts.mtx"
    scipy.io.mmwrite(path, counts)
    row = measure_default_run(bench, f"simulated sparse counts, {format_shape(counts.shape)}", path, classes)
    row.max_mb = 2000
    yield row


def measure_grid(bench: Bench, max_cell_count: int) -> Iterator[Row]:
    """The result is the largest growth in time and in memory from the preceding grid point on either axis."""
    runs: dict[Shape, Run] = {}  # By index into GRID_ROW_COUNTS and GRID_COLUMN_COUNTS.
    for (i, row_count), (j, column_count) in product(enumerate(GRID_ROW_COUNTS), enumerate(GRID_COLUMN_COUNTS)):
        if row_count * column_count <= max_cell_count:
            path = bench.write_csv("grid.csv", generate_unequal_clusters(row_count, column_count)[0])
            runs[i, j] = bench.run_clustwise("compare", path, repeats=2)
    for (i, j), run in runs.items():
        shape = GRID_ROW_COUNTS[i], GRID_COLUMN_COUNTS[j]
        preceding = [runs[point] for point in ((i - 1, j), (i, j - 1)) if point in runs] or [run]
        time_growth = max(run.seconds / other.seconds for other in preceding)
        memory_growth = max(run.peak_mb / other.peak_mb for other in preceding)
        fastest_larger = min(other.seconds for point, other in runs.items() if point[0] >= i and point[1] >= j)
        has_inversion = run.seconds > max(SUFFICIENT_SECONDS, MAX_INVERSION * fastest_larger)
        yield Row(
            f"no flags, grid, {format_shape(shape)}",
            run,
            max_mb=1000 if shape[0] <= 100_000 and shape[1] <= 50 else None,
            checks={
                f"growth at most {MAX_GROWTH}x": max(time_growth, memory_growth) <= MAX_GROWTH,
                f"at most {MAX_INVERSION}x the time of a larger table": not has_inversion,
            },
            our_result=f"{time_growth:.1f}x the time, {memory_growth:.1f}x the memory",
        )


@job
def grid_quick(bench: Bench) -> Iterator[Row]:
    return measure_grid(bench, max_cell_count=10**6)


@job
def grid_full(bench: Bench) -> Iterator[Row]:
    return measure_grid(bench, max_cell_count=10**8)
