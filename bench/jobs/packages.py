"""The cost of the Python and R packages over the command, on the default run."""

import importlib
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd

from harness import Bench, Matrix, Row, Run, job, run_command, time_call
from simulation import generate_blobs

PACKAGES = Path(__file__).parents[2] / "packages"
MAX_PREDICT_SECONDS = 0.05


def generate_tables(bench: Bench) -> Iterator[tuple[str, Matrix]]:
    yield "iris", bench.get_data_set("iris").matrix
    for row_count, column_count in (20_000, 20), (1_000_000, 20), (100_000, 384):
        x, _ = generate_blobs(row_count, column_count, cluster_count=8, separation=2)
        yield f"{row_count:,} x {column_count}", x


def time_python(frame: pd.DataFrame) -> dict[str, float]:
    with mock.patch.object(sys, "path", [str(PACKAGES / "python" / "src"), *sys.path]):
        clustwise = importlib.import_module("clustwise")
    run_seconds, result = time_call(partial(clustwise.compare, frame, progress=False))
    predict_row = partial(result.predict, frame[:1] + 0.01)  # A training row would be recognised by its hash.
    return {"run": run_seconds, "first_predict": time_call(predict_row, 1)[0], "predict": time_call(predict_row)[0]}


@job
def overhead(bench: Bench) -> Iterator[Row]:
    """The command reads Parquet and writes its labels with --out. The packages start from a data frame in memory."""
    run_command("R", "CMD", "INSTALL", "--library=" + str(bench.scratch), PACKAGES / "r")
    parquet_path, matrix_path = bench.scratch / "data.parquet", bench.scratch / "data.bin"
    for name, x in generate_tables(bench):
        frame = pd.DataFrame(x).add_prefix("x").copy()
        frame.to_parquet(parquet_path)
        x.T.copy().tofile(matrix_path)
        command_seconds = bench.run_clustwise("compare", parquet_path, "--out", bench.scratch / "out").seconds
        limit = round(command_seconds + max(0.1, 0.1 * command_seconds), 3)
        with mock.patch.dict(os.environ, CLUSTWISE=str(bench.binary), R_LIBS=str(bench.scratch)):
            timings = {"Python": time_python(frame), "R": bench.run_r_script("package.R", matrix_path, *x.shape)}
        for language, seconds in timings.items():
            yield Row(f"{language}, {name}", Run(seconds["run"]), "the command", command_seconds, max_seconds=limit)
            yield Row(
                f"{language}, predict one row, {name}",
                Run(seconds["predict"]),
                max_seconds=MAX_PREDICT_SECONDS,
                our_result=f"first call {1000 * seconds['first_predict']:.0f} ms",
            )
