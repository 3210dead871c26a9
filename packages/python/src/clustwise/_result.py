"""The result of a run."""

import html
import json
import uuid
import zlib
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from ._bridge import create_directory, send_request
from ._data import convert_table
from ._frame_format import read_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A pickle omits these attributes, which are computed from result.json.
_DERIVED_ATTRIBUTES = {"details", "report", "embedding", "profiles", "rules"}


class Result:
    """The outcome of a run. It prints as the program's summary, and a notebook shows its report."""

    labels: pd.DataFrame
    """The data's rows by the clusterings (of a search, its winners): 1 to K or the labels given to score, -1 for
    noise, NA if dropped."""
    indexes: pd.DataFrame
    """A row for each clustering: calibrated indexes by name, raw ones as NAME_raw, agreement and fit."""
    probabilities: pd.DataFrame | None
    """The data's rows by the mixtures' clusters, if any were fitted."""
    pick: str | None
    """The name of the recommended or only clustering."""
    summary: str
    """What the program prints."""

    def __init__(
        self,
        labels: pd.DataFrame,
        indexes: pd.DataFrame,
        probabilities: pd.DataFrame | None,
        pick: str | None,
        summary: str,
        result_json: bytes,
        result_key: str,
    ) -> None:
        self.labels, self.indexes, self.probabilities = labels, indexes, probabilities
        self.pick, self.summary = pick, summary
        self._json, self._key = result_json, result_key

    @cached_property
    def details(self) -> dict[str, Any]:
        """All of result.json."""
        details: dict[str, Any] = json.loads(self._json)
        return details

    @cached_property
    def report(self) -> str:
        """All of report.html."""
        with create_directory() as directory:
            send_request("report", directory, result_key=self._key, result_json=self._json)
            return (directory / "output").read_text(encoding="utf-8")

    @property
    def winners(self) -> pd.DataFrame:
        """Of a search, the row of indexes for each index's overall winner."""
        rankings = self.details.get("search", {}).get("rankings", [])
        best = {r["index"]["name"]: r["overall"]["best"] for r in rankings if "best" in r["overall"]}
        return self.indexes.loc[list(best.values())].reset_index().set_axis(pd.Index(list(best), name="index"))

    @cached_property
    def rules(self) -> pd.DataFrame:
        """get_rules() for the recommended clustering."""
        return self.get_rules()

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """get_profiles() for the recommended clustering."""
        return self.get_profiles()

    @cached_property
    def embedding(self) -> pd.DataFrame:
        """get_embedding() for the recommended clustering."""
        return self.get_embedding()

    def get_rules(self, clustering: str | None = None) -> pd.DataFrame:
        """Return each cluster's name, size and rule, with the rule's precision and recall."""
        return self._request_frame("rules", clustering).pipe(_index_by_cluster)

    def get_profiles(self, clustering: str | None = None) -> pd.DataFrame:
        """Return statistics of each column of the data, in its own units, overall and by cluster."""
        return self._request_frame("profiles", clustering)

    def get_embedding(self, clustering: str | None = None) -> pd.DataFrame:
        """Return the coordinates x and y and the cluster of each row that the report draws."""
        embedding = self._request_frame("embedding", clustering)
        positions = embedding.pop("row").to_numpy(int) - 1
        embedding.index = self.labels.index[positions]
        return embedding

    def _request_frame(self, view: str, clustering: str | None) -> pd.DataFrame:
        with create_directory() as directory:
            response = send_request(
                view, directory, result_key=self._key, result_json=self._json, clustering=clustering
            )
            frame = read_frame(directory / "output")
        frame.attrs = response["attributes"]
        return frame

    def predict(self, data: Any, clustering: str | None = None, **options: Any) -> pd.DataFrame:
        """Assign new rows to the named clustering, or else to the recommended one.

        The columns are cluster, distance (to the nearest training row), far (unlike any cluster), status and reason.
        attrs["drift"] compares the rows with the training data.
        """
        table = convert_table(data)
        with create_directory() as directory:
            table.write(directory / "data")
            response = send_request(
                "predict",
                directory,
                result_key=self._key,
                result_json=self._json,
                options=[("clustering", clustering), *options.items()],
            )
            prediction = read_frame(directory / "output")
        prediction.index, prediction.attrs = table.index, response["attributes"]
        return prediction

    def plot(self, clustering: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the embedding, coloured by the named or recommended clustering. It needs matplotlib."""
        from ._plot import plot_embedding

        return plot_embedding(self.get_embedding(clustering), ax)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name not in _DERIVED_ATTRIBUTES}
        return state | {"_json": zlib.compress(self._json, level=1)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_json" in state:
            self._json = zlib.decompress(self._json)
        else:  # Release 0.1.0 stored details instead.
            self._json, self._key = json.dumps(self.details).encode(), uuid.uuid4().hex
            advice = self.details.get("advice", {})
            self.pick = advice.get("picks", {}).get(advice.get("aim"), {}).get("name")

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str:
        # Without a base, the links to the report's sections would lead to the notebook.
        page = self.report.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            '<iframe title="clustwise report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:800px;border:0" srcdoc="{html.escape(page)}"></iframe>'
        )


def _index_by_cluster(rules: pd.DataFrame) -> pd.DataFrame:
    rules.index = pd.Index(rules.pop("cluster").tolist(), name="cluster")
    return rules
