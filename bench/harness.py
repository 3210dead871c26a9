"""What a job needs: data sets, timers for both sides, and the rows of the table."""

import csv
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

T = TypeVar("T")
Matrix = NDArray[np.float64]
Labels = NDArray[np.int64]

REPEAT_TIMEOUT_SECONDS = 3.0  # No repetition of a timing starts after this.

BENCH_DIRECTORY = Path(__file__).parent
TOOLS_DIRECTORY = BENCH_DIRECTORY.parent / ".tools"


@dataclass
class Run:
    """Our side of a row."""

    seconds: float
    peak_mb: float = 0
    output: str = ""

    @cached_property
    def json(self) -> Any:
        return json.loads(self.output)

    @property
    def clustering(self) -> Any:
        return self.json["clusterings"][0]


@dataclass
class Row:
    """One line of the table. Its target is all of min_speedup, max_seconds, max_mb and checks that are given."""

    job: str
    ours: Run
    peer: str = ""
    peer_seconds: float | None = None
    min_speedup: float | None = None  # The least ratio of the peer's time to ours.
    max_seconds: float | None = None
    max_mb: float | None = None
    checks: dict[str, bool] = field(default_factory=dict)  # Other conditions, and whether each holds.
    our_result: float | str | None = None
    peer_result: float | str | None = None


@dataclass
class DataSet:
    """One line of a corpus's manifest."""

    path: Path
    k: int
    truth: str
    scale: str

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def args(self) -> list[object]:
        """The file and the flags that make clustwise prepare it like matrix."""
        return [self.path, "--scale", self.scale, *(["--truth", self.truth] if self.truth else [])]

    @cached_property
    def matrix(self) -> Matrix:
        """The prepared table, for a peer: varying numeric columns, missing cells set to means, and scaled."""
        frame = pd.read_csv(self.path).drop(columns=self.truth or []).select_dtypes("number")
        frame = frame.loc[:, frame.nunique() > 1]
        frame = frame.fillna(frame.mean())
        if self.scale != "none":
            frame = {"standard": (frame - frame.mean()) / frame.std()}[self.scale]
        return np.ascontiguousarray(frame, dtype=np.float64)

    @cached_property
    def classes(self) -> Labels:
        return np.asarray(pd.factorize(pd.read_csv(self.path, usecols=[self.truth])[self.truth])[0])

    def get_reference_path(self, suffix: str) -> Path:
        return self.path.parent / "reference" / f"{self.name}{suffix}"


def read_manifest(path: Path) -> list[DataSet]:
    with path.open(newline="") as manifest:
        rows = list(csv.DictReader(manifest))
    return [DataSet(path.parent / row["file"], int(row["k"]), row["truth"], row["scale"]) for row in rows]


def time_call(function: Callable[[], T], repeats: int = 5) -> tuple[float, T]:
    """Returns the least time of up to `repeats` calls, and the result of that call."""
    runs: list[tuple[float, T]] = []
    while len(runs) < repeats and sum(seconds for seconds, _ in runs) < REPEAT_TIMEOUT_SECONDS:
        start = time.perf_counter()
        result = function()
        runs.append((time.perf_counter() - start, result))
    return min(runs, key=lambda run: run[0])


def compute_ari(classes: Labels, labels: Labels) -> float:
    """Returns the adjusted Rand index. Each noise row, with a negative label, counts as a cluster of its own."""
    return float(adjusted_rand_score(classes, np.where(labels < 0, -1 - np.arange(len(labels)), labels)))


def run_command(*command: object) -> str:
    process = subprocess.run([str(argument) for argument in command], capture_output=True, text=True, check=False)
    if process.returncode:
        raise RuntimeError(f"{' '.join(process.args)} ended with status {process.returncode}:\n{process.stderr}")
    return process.stdout


@dataclass
class Bench:
    """The context of one job, with a scratch directory of its own."""

    binary: Path
    corpus: Path
    scratch: Path

    def list_data_sets(self) -> list[DataSet]:
        return read_manifest(self.corpus / "study.csv")

    def find_data_set(self, name: str) -> DataSet | None:
        """Searches the corpus, its directory `large`, and the suites beside it."""
        manifests = [self.corpus / "study.csv", *self.corpus.glob("large/study.csv")]
        manifests += sorted(self.corpus.resolve().parent.glob("suites/*/study.csv"))
        return next((data for path in manifests for data in read_manifest(path) if data.name == name), None)

    def get_data_set(self, name: str) -> DataSet:
        data = self.find_data_set(name)
        if data is None:
            raise LookupError(f"no manifest in or beside {self.corpus} lists {name}")
        return data

    def write_csv(self, name: str, table: Matrix | pd.DataFrame) -> Path:
        """Saves a table in the scratch directory. The columns of a matrix are named x1, x2 and so on."""
        if isinstance(table, np.ndarray):
            table = pd.DataFrame(table, columns=[f"x{j + 1}" for j in range(table.shape[1])], copy=False)
        path = self.scratch / name
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)
        return path

    def run_clustwise(self, *args: object, repeats: int = 5) -> Run:
        """Times the whole process. Pass --json to read Run.json afterwards."""
        # GNU time is a small parent: a child of this process would inherit its peak memory.
        usage_path = self.scratch / "usage"
        seconds, output = time_call(
            lambda: run_command("time", "-f", "%M", "-o", usage_path, self.binary, *args), repeats
        )
        return Run(seconds, int(usage_path.read_text()) * 1024 / 1e6, output)

    def run_with_result(self, *args: object) -> Run:
        """Times the command without --json, which adds descriptions and plots. An untimed run gives Run.json."""
        return replace(self.run_clustwise(*args), output=self.run_clustwise(*args, "--json", repeats=1).output)

    def run_cluster(self, data: DataSet, method: str, *params: str, k: int | None = None, repeats: int = 5) -> Run:
        """Times `cluster --json` at k or else the manifest's K. Each of params is NAME=VALUE."""
        flags = ["--method", method, "-k", k or data.k, "--json", *(f"--param={param}" for param in params)]
        return self.run_clustwise("cluster", *data.args, *flags, repeats=repeats)

    def run_r_script(self, script: str, *args: object, conda_environment: str = "") -> Any:
        """Runs a script in `peers`, which times itself and prints JSON. The default R is Debian's."""
        rscript = TOOLS_DIRECTORY / conda_environment / "bin/Rscript" if conda_environment else "Rscript"
        return json.loads(run_command(rscript, BENCH_DIRECTORY / "peers" / script, *args))


Job = Callable[[Bench], Iterator[Row]]
JOBS: dict[str, Job] = {}


def job(function: Job) -> Job:
    """Registers a job under the name FILE.FUNCTION."""
    JOBS[f"{function.__module__.removeprefix('jobs.')}.{function.__name__}"] = function
    return function
