import json
import subprocess
import sys

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import clustwise

QUICK = {"random": 5, "stability": 0}


def test_default_run_equals_the_command(iris, tmp_path):
    iris.to_parquet(tmp_path / "iris.parquet")
    command = [sys.executable, "-m", "clustwise", "compare", tmp_path / "iris.parquet", "--truth=species", "--json"]
    expected = json.loads(subprocess.check_output(command))
    result = clustwise.compare(iris, truth="species")
    assert result.pick == expected["advice"]["picks"]["classes"]["name"]
    assert result.labels.to_dict("list") == {c["name"]: c["labels"] for c in expected["clusterings"]}
    assert result.indexes["asw"].tolist() == [c["calibrated"]["asw"] for c in expected["clusterings"]]
    assert "--" not in result.summary.replace("---", "")


def test_compare_keeps_the_index(iris):
    data = iris.set_axis([f"flower {i % 100}" for i in range(150)])
    result = clustwise.compare(data, truth="species", methods=["pam", "gaussian"], **QUICK)
    assert result.labels["pam"].value_counts(sort=False).tolist() == [50, 45, 55]
    assert result.labels.index.equals(data.index)
    assert result.indexes.loc["pam", "asw_raw"] == result.details["clusterings"][0]["raw"]["asw"]
    assert (result.probabilities.to_numpy().argmax(axis=1) + 1 == result.labels["gaussian"]).all()
    np.testing.assert_allclose(result.probabilities.sum(axis="columns"), 1, atol=1e-5)


def test_cluster_picks_its_only_clustering(iris):
    result = clustwise.cluster(iris, "kmeans", n_clusters=3, random_state=7, n_jobs=-1, ignore="species")
    assert result.labels[result.pick].nunique() == 3
    assert result.details["options"]["seed"] == 7


def test_score_keeps_rows_and_names(iris):
    data = iris.sample(frac=1, random_state=1)
    species = data.pop("species")
    labels = {"id": np.arange(150) % 2, "=mine": species, "row_status": np.arange(150) % 3}
    result = clustwise.score(data, labels, truth=species, **QUICK)
    assert result.labels.columns.tolist() == [*labels]
    assert result.indexes.loc["=mine", "ari"] == 1
    assert clustwise.predict(result, data, "=mine")["cluster"].tolist() == species.tolist()
    with pytest.raises(ValueError, match="reindex"):
        clustwise.score(data, iris["species"])


@pytest.mark.parametrize(
    ("convert", "expected_names"),
    [
        (pl.DataFrame, ["a", "b"]),
        (pl.LazyFrame, ["a", "b"]),
        (pa.table, ["a", "b"]),
        (lambda columns: np.column_stack([*columns.values()]), ["labels1", "labels2"]),
        (lambda columns: np.array(columns["a"])[:, None], ["labels"]),
        (lambda columns: pl.Series("a", columns["a"]), ["a"]),
        (lambda columns: pa.array(columns["a"]), ["labels"]),
    ],
)
def test_score_accepts_tables_of_labels(convert, expected_names):
    labels = convert({"a": [5, 5, 7, 7, 7, -1], "b": [1, 2, 1, 2, 1, 2]})
    result = clustwise.score(np.array([0, 1, 10, 12, 13, 30.5]), labels, random=0, stability=0)
    assert result.labels.columns.tolist() == expected_names
    assert result.labels.iloc[:, 0].tolist() == [5, 5, 7, 7, 7, -1]


def test_truth_may_be_an_integer_name_or_the_classes(iris):
    named = clustwise.cluster(iris.set_axis(range(5), axis="columns"), "pam", truth=4)
    given = clustwise.cluster(iris.iloc[:, :4].to_numpy(), "pam", truth=iris["species"].tolist())
    assert named.indexes.loc["pam", "ari"] == given.indexes.loc["pam", "ari"] > 0.6
    with pytest.raises(ValueError, match="truth has 2 rows"):
        clustwise.cluster(iris, "pam", truth=[1, 2])


def test_search_lists_winners(iris):
    grid = {"eps": [0.5, 1], "minpts": 5}
    result = clustwise.search(iris.iloc[:, :4], methods=["kmeans", "dbscan"], k=range(2, 5), grid=grid, **QUICK)
    assert len(result.indexes) == 5
    assert result.winners.loc["asw", "asw_raw"] == result.indexes["asw_raw"].max()
    assert result.winners.loc["asw", "clustering"] in result.labels


def test_out_keeps_the_files_and_expands_the_home_directory(iris, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    result = clustwise.cluster(iris.iloc[:, :4], "kmeans", k=3, param={"starts": 2}, out="~/x")
    assert (tmp_path / "x" / "report.html").read_text(encoding="utf-8") == result.report
    assert "starts=2" in result.indexes["params"]["kmeans"]


def test_dropped_column_warns_with_python_hints(iris):
    with pytest.warns(clustwise.ClustwiseWarning, match='"species".* ignore=') as records:
        result = clustwise.cluster(iris, "pam", k=3)
    assert [record.filename for record in records] == [__file__]
    assert 'metric="gower"' in result.summary


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"methods": "kmaens"}, "kmaens.*kmeans"),
        ({"random_stat": 1}, 'no argument "random_stat"; did you mean random_state'),
        ({"k": 0}, 'the argument k is "0"'),
        ({"seed": "x"}, 'the argument seed is "x": .*integer'),
        ({"transpose": True}, "only to files"),
    ],
)
def test_errors_name_python_arguments(iris, options, pattern):
    with pytest.raises(clustwise.ClustwiseError, match=pattern):
        clustwise.compare(iris, **options)
