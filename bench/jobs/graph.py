"""Genie, Leiden and DBSCAN against their fastest peers."""

from collections.abc import Iterator
from functools import partial

import igraph
import leidenalg
import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph
from sklearnex.cluster import DBSCAN

from harness import Bench, DataSet, Labels, Matrix, Row, Run, compute_ari, job, time_call


def write_blobs(bench: Bench, row_count: int, column_count: int, k: int) -> DataSet:
    x, classes = make_blobs(row_count, column_count, centers=k, center_box=(-40, 40), random_state=1)
    path = bench.scratch / f"blobs-{row_count}x{column_count}.csv"
    pd.DataFrame(x).add_prefix("x").assign(group=classes).to_csv(path, index=False, float_format="%.6f")
    return DataSet(path, k, "group", "none")


def run_method(bench: Bench, data: DataSet, *args: object) -> tuple[Run, Labels]:
    """Returns the timed run and its labels."""
    run = bench.run_with_result("cluster", *data.args, "--method", *args)
    return run, np.array(run.clustering["labels"])


@job
def genie(bench: Bench) -> Iterator[Row]:
    """The result is the ARI with the known classes."""
    generated = [write_blobs(bench, 20_000, column_count, 20) for column_count in (2, 5)]
    for data in bench.get_data_set("letters20k"), *generated:
        ours, labels = run_method(bench, data, "genie", "-k", data.k)
        peer = bench.run_r_script(
            "genie.R", bench.write_csv("x.csv", data.matrix), data.k, conda_environment="r-genieclust"
        )
        yield Row(
            f"genie, {data.name}",
            ours,
            "genieclust",
            peer["seconds"],
            min_speedup=2,
            our_result=round(compute_ari(data.classes, labels), 3),
            peer_result=round(compute_ari(data.classes, np.array(peer["labels"])), 3),
        )


def build_fuzzy_graph(x: Matrix, neighbour_count: int = 15) -> igraph.Graph:
    """Returns the weighted neighbour graph of docs/graph.md, without its treatment of ties."""
    memberships = kneighbors_graph(x, neighbour_count, mode="distance", n_jobs=-1)
    distances = memberships.data.reshape(len(x), neighbour_count)
    offsets, rates = distances - distances.min(axis=1, keepdims=True), np.zeros((len(x), 1))
    target = np.maximum(np.log2(neighbour_count + 1), (offsets == 0).sum(axis=1, keepdims=True) + 1)
    for _ in range(8):  # Newton's method.
        weights = np.exp(-rates * offsets)
        slopes = np.maximum((weights * offsets).sum(axis=1, keepdims=True), 1e-100)
        rates += np.maximum(weights.sum(axis=1, keepdims=True) - target, 0) / slopes
    memberships.data = np.exp(-rates * offsets).ravel()
    union = (memberships + memberships.T - memberships.multiply(memberships.T)).tocoo()
    is_upper = union.row < union.col
    edges = np.column_stack([union.row[is_upper], union.col[is_upper]])
    return igraph.Graph(len(x), edges, edge_attrs={"weight": union.data[is_upper].tolist()})


def fit_peer_leiden(x: Matrix) -> leidenalg.RBConfigurationVertexPartition:
    graph = build_fuzzy_graph(x)
    return leidenalg.find_partition(graph, leidenalg.RBConfigurationVertexPartition, weights="weight", seed=1)


@job
def leiden(bench: Bench) -> Iterator[Row]:
    """Both sides build the graph. The result is the modularity in the peer's graph."""
    for data in bench.get_data_set("satellite"), bench.get_data_set("letters20k"), write_blobs(bench, 20_000, 5, 20):
        ours, labels = run_method(bench, data, "leiden")
        seconds, communities = time_call(partial(fit_peer_leiden, data.matrix))
        yield Row(
            f"leiden, {data.name}",
            ours,
            "leidenalg",
            seconds,
            min_speedup=2,
            our_result=round(communities.graph.modularity(labels.tolist(), weights="weight"), 4),
            peer_result=round(communities.graph.modularity(communities.membership, weights="weight"), 4),
        )


@job
def dbscan(bench: Bench) -> Iterator[Row]:
    """The result is the number of clusters, and of noise rows."""
    data = bench.get_data_set("letters20k")
    for eps in 1.2, 3:
        ours, labels = run_method(bench, data, "dbscan", f"--param=eps={eps}")
        seconds, peer_labels = time_call(partial(DBSCAN(eps, min_samples=5).fit_predict, data.matrix))
        yield Row(
            f"dbscan, {data.name}, eps={eps}",
            ours,
            "scikit-learn-intelex",
            seconds,
            min_speedup=2,
            our_result=f"{max(0, labels.max())}, {(labels < 0).sum()}",
            peer_result=f"{peer_labels.max() + 1}, {(peer_labels < 0).sum()}",
        )
