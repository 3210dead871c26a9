import pickle

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from clustwise import AutoCluster, ClustwiseWarning, _bridge


@pytest.mark.filterwarnings("ignore::clustwise.ClustwiseWarning")
def test_estimator_conventions():
    outcomes = check_estimator(AutoCluster(), on_fail=None, on_skip=None)
    assert {o["check_name"]: repr(o["exception"]) for o in outcomes if o["status"] == "failed"} == {}
    assert {o["check_name"] for o in outcomes if o["status"] != "passed"} <= {"check_array_api_input"}


def test_pipeline_clone_and_pickle():
    x, classes = make_blobs(150, centers=[(0, 0), (0, 12), (12, 0)], random_state=0)
    pipeline = clone(make_pipeline(StandardScaler(), AutoCluster(random_state=np.random.RandomState(0), n_jobs=1)))
    labels = pipeline.fit_predict(x)
    assert adjusted_rand_score(classes, labels) > 0.95
    assert sorted(set(labels) - {-1}) == [*range(pipeline[-1].n_clusters_)]
    _bridge.close_idle_bridges()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(x), labels)


@pytest.mark.parametrize("convert", [lambda frame: frame, lambda frame: pl.from_pandas(frame).lazy(), pa.table])
def test_data_frame_keeps_its_names_and_categories(iris, convert):
    model = AutoCluster(3, options={"stability": 0, "no_auto": "outcomes"}).fit(convert(iris))
    assert model.feature_names_in_.tolist() == iris.columns.tolist()
    assert "species" in model.result_.details["data"]["columns"]
    np.testing.assert_array_equal(model.predict(convert(iris)), model.labels_)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(convert(iris.iloc[:, ::-1]))


def test_array_after_data_frame_matches_by_position(iris):
    data = iris.iloc[:, :4]
    model = AutoCluster(3, methods=["ward"], options={"stability": 0}).fit(data)
    with pytest.warns(UserWarning, match="feature names"):
        np.testing.assert_array_equal(model.predict(data.to_numpy()), model.labels_)


def test_noise_is_minus_one():
    x = np.append(np.concatenate([np.linspace(0, 1, 30), np.linspace(5, 6, 30)]), 3)[:, None]
    options = {"param": {"eps": 0.2, "minpts": 4}, "stability": 0}
    model = AutoCluster(methods=["dbscan"], scale="none", options=options).fit(x)
    assert model.labels_.tolist() == 30 * [0] + 30 * [1] + [-1]
    assert model.n_clusters_ == 2
    with pytest.warns(ClustwiseWarning, match="1 of 2 rows cannot be assigned"):
        assert model.predict([[np.nan], [5.5]]).tolist() == [-1, 1]
