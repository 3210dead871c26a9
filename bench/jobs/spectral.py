"""Spectral clustering. Its grid of affinities is timed with the other grids of the search."""

import warnings
from collections.abc import Iterator
from functools import partial
from statistics import mean

from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from harness import Bench, DataSet, Row, Run, job, time_call


def compare_with_kernlab(bench: Bench, sets: list[DataSet], title: str, min_speedup: float | None) -> Row:
    """The result is the mean ARI with the known classes."""
    ours = [bench.run_cluster(data, "spectral", repeats=3) for data in sets]
    peer = [bench.run_r_script("specc.R", bench.write_csv("x.csv", data.matrix), data.k) for data in sets]
    scores = [
        (run.clustering["external"]["ari"], adjusted_rand_score(data.classes, fit["labels"]))
        for data, run, fit in zip(sets, ours, peer, strict=True)
        if data.truth
    ]
    fallbacks = {step["name"] for run in ours for step in run.clustering["fit"].get("fallbacks", [])}
    return Row(
        f"spectral, {title}",
        Run(sum(run.seconds for run in ours), max(run.peak_mb for run in ours)),
        "kernlab `specc`",
        sum(fit["seconds"] for fit in peer),
        min_speedup=min_speedup,
        checks={
            "no set slower": all(run.seconds < fit["seconds"] for run, fit in zip(ours, peer, strict=True)),
            "no fallback to k-means": "kmeans" not in fallbacks,
        },
        our_result=mean(score for score, _ in scores),
        peer_result=mean(score for _, score in scores),
    )


@job
def quick(bench: Bench) -> Iterator[Row]:
    names = ["iris", "glass", "wdbc", "vehicle", "vowel", "radar"]
    yield compare_with_kernlab(bench, [bench.get_data_set(name) for name in names], ", ".join(names), min_speedup=2)


@job
def corpus(bench: Bench) -> Iterator[Row]:
    """kernlab needs about six minutes for this."""
    sets = bench.list_data_sets()
    yield compare_with_kernlab(bench, sets, f"all {len(sets)} sets", min_speedup=50)


@job
def given_affinity(bench: Bench) -> Iterator[Row]:
    """The result is the ARI with the known classes."""
    yield from compare_given_affinity(bench, bench.get_data_set("satellite"), ["gamma", "neighbours"])
    yield from compare_given_affinity(bench, bench.get_data_set("letters20k"), ["neighbours"])


def compare_given_affinity(bench: Bench, data: DataSet, kinds: list[str]) -> Iterator[Row]:
    classes, gamma = data.classes, 0.5 / data.matrix.var(axis=0).sum()
    peers = {
        f"gamma={gamma:.3g}": SpectralClustering(data.k, gamma=float(f"{gamma:.3g}"), random_state=1),
        "neighbours=10": SpectralClustering(data.k, affinity="nearest_neighbors", n_neighbors=10, random_state=1),
    }
    for param, peer in peers.items():
        if param.split("=")[0] not in kinds:
            continue
        ours = bench.run_with_result("cluster", *data.args, "--method", "spectral", "-k", data.k, f"--param={param}")
        with warnings.catch_warnings(action="ignore"):
            seconds, labels = time_call(partial(peer.fit_predict, data.matrix))
        yield Row(
            f"spectral, {data.name}, {param}",
            ours,
            "scikit-learn",
            seconds,
            min_speedup=2,
            our_result=ours.clustering["external"]["ari"],
            peer_result=adjusted_rand_score(classes, labels),
        )
