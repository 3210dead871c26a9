"""Draws an embedding with matplotlib."""

import numpy as np
import pandas as pd

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError("Result.plot needs matplotlib; install clustwise[plot]") from error

_MAX_LEGEND_ENTRIES = 20
_MARKERS = "os^DvP"


def plot_embedding(embedding: pd.DataFrame, axes: Axes | None) -> Axes:
    """Draw a frame from Result.get_embedding on axes, or on a new figure."""
    if axes is None:
        axes = pyplot.figure(layout="constrained").add_subplot()
    names, points = embedding.attrs["cluster_names"], embedding[["x", "y"]].to_numpy()
    labels = pd.Index(names).get_indexer(pd.Index(embedding["cluster"].astype(str)))  # Noise has no name, and gets -1.
    clusters = np.unique(labels)
    marker_size = min(20.0, max(4.0, 10_000 / len(points)))
    for cluster in clusters:
        x, y = points[labels == cluster].T
        if cluster < 0:
            axes.scatter(x, y, marker_size, color="0.6", marker="x", linewidths=0.7, label="noise")
            continue
        cycle, colour = divmod(cluster, 10)
        marker = _MARKERS[cycle % len(_MARKERS)]
        axes.scatter(x, y, marker_size, color=f"C{colour}", marker=marker, linewidths=0, label=names[cluster])
    axes.set_xlabel(embedding.attrs["titles"][0])
    axes.set_ylabel(embedding.attrs["titles"][1])
    axes.set_title(embedding.attrs["clustering"], parse_math=False)
    if len(clusters) <= _MAX_LEGEND_ENTRIES:
        legend = axes.legend(title="cluster", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)  # A name may contain dollar signs.
    return axes
