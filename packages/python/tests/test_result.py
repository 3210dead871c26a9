import contextlib
import html
import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import clustwise
from clustwise import _bridge


@pytest.fixture
def result(iris):
    data = iris.set_axis(range(1000, 1150))
    return clustwise.compare(data, truth="species", methods=["pam", "gaussian"], random=5, stability=0)


def test_pickle_is_small_and_predicts_in_a_new_process(iris, result):
    report = result.report
    pickled = pickle.dumps(result)
    assert len(pickled) < 50_000
    _bridge.close_idle_bridges()
    restored = pickle.loads(pickled)
    new_rows = iris.iloc[[149, 0, 1, 2], ::-1].copy()
    new_rows.iloc[2, 1:], new_rows.iloc[3, 1:] = np.nan, 100.0
    prediction = restored.predict(new_rows)
    assert prediction["cluster"].tolist()[:2] == result.labels[result.pick].iloc[[149, 0]].tolist()
    assert prediction["far"].tolist() == [False, False, pd.NA, True]
    assert prediction["status"].tolist() == ["ok", "ok", "rejected", "far"]
    assert prediction.attrs["drift"]["rejected_rows"] == 1
    assert prediction.index.equals(new_rows.index)
    assert restored.report == report


def test_pickle_of_the_first_release_predicts(iris, result):
    names = "labels", "indexes", "probabilities", "details", "report", "summary"
    restored = clustwise.Result.__new__(clustwise.Result)
    restored.__setstate__({name: getattr(result, name) for name in names})
    assert restored.predict(iris)["cluster"].tolist() == result.labels[restored.pick].tolist()


def test_notebook_shows_the_report(result):
    assert "pam" in repr(result)
    assert html.escape('<base href="about:srcdoc">' + result.report.partition("<head>")[2]) in result._repr_html_()
    assert "<title>150 rows" in result.report


def test_rules_select_their_clusters(iris, result):
    labels = result.labels[result.pick].to_numpy(int)
    assert result.rules["size"].tolist() == np.bincount(labels)[1:].tolist()
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        iris.assign(label=labels).to_sql("flowers", database)
        for cluster, rule in result.rules.iterrows():
            (precision,) = database.execute(
                f"SELECT avg(label = {cluster}) FROM flowers WHERE {rule['sql']}"
            ).fetchone()
            assert precision == pytest.approx(rule["precision"], abs=0.15)
    assert "CASE" in result.rules.attrs["sql"]


def test_profiles_hold_the_means(iris, result):
    means = result.profiles.query("statistic == 'mean'").set_index("column")
    expected = iris.iloc[:, :4].groupby(result.labels[result.pick].to_numpy(int)).mean().T
    np.testing.assert_allclose(means.loc[expected.index, ["1", "2", "3"]], expected, rtol=1e-4)


def test_plot_draws_the_embedding(result):
    embedding = result.get_embedding("pam")
    assert embedding["cluster"].equals(result.labels["pam"].rename("cluster"))
    axes = result.plot("pam")
    axes.figure.canvas.draw()
    for cluster, points in enumerate(axes.collections, 1):
        np.testing.assert_array_equal(points.get_offsets(), embedding.loc[embedding["cluster"] == cluster, ["x", "y"]])
    assert len(axes.collections) == 3
    pyplot.close(axes.figure)


def test_result_with_no_pick_needs_a_name(iris):
    result = clustwise.cluster(iris.iloc[:, :4], "ward", k=[2, 3])
    assert result.pick is None
    for call in result.get_rules, lambda: result.predict(iris):
        with pytest.raises(clustwise.ClustwiseError, match="ward_k2.*clustering="):
            call()
    assert len(result.get_rules("ward_k3")) == 3


@pytest.mark.parametrize(("names", "noise"), [([2, 0, 1], -1), (["tin", "1", "overall"], "-1")])
def test_score_uses_the_given_labels_everywhere(iris, names, noise):
    labels = [name for name in names for _ in range(50)][:-1] + [noise]
    result = clustwise.score(iris.iloc[:, :4], labels, random=5, stability=0)
    assert result.labels["labels"].tolist() == result.embedding["cluster"].tolist() == labels
    assert result.rules.index.tolist() == result.predict(iris.iloc[[0, 50, 100]])["cluster"].tolist() == names
    assert result.profiles.columns[5:7].tolist() == [str(name) for name in names[:2]]
    assert result.profiles.shape[1] == 8
    axes = result.plot()
    sizes = {points.get_label(): len(points.get_offsets()) for points in axes.collections}
    assert sizes == {"noise": 1, str(names[0]): 50, str(names[1]): 50, str(names[2]): 49}
    pyplot.close(axes.figure)
