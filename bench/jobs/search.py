"""The search's grids, and single runs of the density methods."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans, MeanShift, SpectralClustering
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, silhouette_score
from sklearn.mixture import GaussianMixture

from harness import Bench, Matrix, Row, job, time_call

# The peer runs every nth point of a grid, and its time is scaled.
GRID_STRIDES = {"kmeans": 1, "ward": 1, "gaussian": 1, "spectral": 5, "dbscan": 1, "hdbscan": 3, "meanshift": 25}


def create_estimator(method: str, k: int, params: dict[str, Any]) -> Any:
    """scikit-learn's counterpart of one of our clusterings."""
    match method:
        case "kmeans":
            return KMeans(k, n_init=10, random_state=1)
        case "ward":
            return AgglomerativeClustering(k)
        case "gaussian":
            return GaussianMixture(k, random_state=1)
        case "spectral" if "gamma" in params:
            return SpectralClustering(k, gamma=params["gamma"], random_state=1)
        case "spectral":
            return SpectralClustering(k, affinity="nearest_neighbors", n_neighbors=params["neighbours"], random_state=1)
        case "dbscan":
            return DBSCAN(params["eps"], min_samples=params["minpts"], n_jobs=-1)
        case "hdbscan":
            return HDBSCAN(params["minsize"], min_samples=params["minpts"], n_jobs=-1, copy=True)
    return MeanShift(bandwidth=params["bandwidth"], cluster_all=not params["noise"], n_jobs=-1)


def run_peer_grid(x: Matrix, points: list[Any]) -> None:
    """Fits each point, and scores each distinct result without its noise."""
    seen: set[bytes] = set()
    for point in points:
        labels = create_estimator(point["method"], point["k"], point["params"]).fit_predict(x)
        is_clustered = labels >= 0
        if labels.tobytes() not in seen and 1 < len(np.unique(labels[is_clustered])) < is_clustered.sum():
            for index in silhouette_score, calinski_harabasz_score, davies_bouldin_score:
                index(x[is_clustered], labels[is_clustered])
        seen.add(labels.tobytes())


@job
def grids(bench: Bench) -> Iterator[Row]:
    """Our side also computes DBCV, and in the whole search calibrates the winners."""
    for data in bench.get_data_set("vehicle"), bench.get_data_set("segment"):
        search, total_seconds = partial(bench.run_clustwise, "search", *data.args, "--stability", 0), 0.0
        for method, stride in GRID_STRIDES.items():
            ours = search("--methods", method, "--random", 0)
            points = search("--methods", method, "--random", 0, "--json", repeats=1).json["clusterings"]
            timed_points = points[stride // 2 :: stride]
            with warnings.catch_warnings(action="ignore"):
                seconds, _ = time_call(partial(run_peer_grid, data.matrix, timed_points), repeats=2)
            seconds *= len(points) / len(timed_points)
            total_seconds += seconds
            peer = "scikit-learn, three indexes" + (f" ({len(timed_points)} points timed)" if stride > 1 else "")
            yield Row(
                f"`search --random 0`, {data.name}: {method}, {len(points)} points", ours, peer, seconds, min_speedup=3
            )
        peer = "scikit-learn, the sum of the grids above"
        yield Row(f"`search`, {data.name}: every grid", search(), peer, total_seconds, min_speedup=30)
        yield Row(
            f"`search --json`, {data.name}: every winner calibrated",
            search("--json"),
            peer,
            total_seconds,
            min_speedup=30,
        )


@job
def density(bench: Bench) -> Iterator[Row]:
    """The result is the number of clusters, and of noise rows."""
    data = bench.get_data_set("letters20k")
    cluster, x = partial(bench.run_clustwise, "cluster", *data.args, "--method"), data.matrix
    for method, params in ("dbscan", {"eps": 1.2, "minpts": 5}), ("hdbscan", {"minsize": 5, "minpts": 5}):
        flags = [f"--param={name}={value}" for name, value in params.items()]
        ours = bench.run_with_result("cluster", *data.args, "--method", method, *flags)
        clustering = ours.clustering
        seconds, labels = time_call(partial(create_estimator(method, 0, params).fit_predict, x))
        yield Row(
            f"{method}, {data.name}",
            ours,
            "scikit-learn",
            seconds,
            min_speedup=2,
            our_result=f"{clustering['k']}, {clustering['labels'].count(-1)}",
            peer_result=f"{labels.max() + 1}, {(labels < 0).sum()}",
        )
    starts = x[::100]
    seconds, _ = time_call(partial(MeanShift(bandwidth=3, seeds=starts, n_jobs=-1).fit, x), repeats=2)
    ours, peer = cluster("meanshift", "--param=bandwidth=3"), f"scikit-learn ({len(starts)} starting rows timed)"
    yield Row(f"meanshift, {data.name}", ours, peer, seconds * len(x) / len(starts), min_speedup=2)

    narrow, wide = cluster("dbscan", "--param=eps=1.2"), cluster("dbscan", "--param=eps=12")
    checks = {"no more memory than at a tenth of that eps, within 10%": wide.peak_mb <= 1.1 * narrow.peak_mb}
    yield Row(f"dbscan, {data.name}, eps=12", wide, checks=checks)
