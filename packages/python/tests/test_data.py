import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import clustwise


def create_typed_frame():
    rng, groups = np.random.default_rng(1), np.repeat([0, 1], 40)
    frame = pd.DataFrame(
        {
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(400 * groups + rng.integers(30, size=80), "D"),
            "seen": pd.to_datetime(1.6e9 + 1e7 * groups + rng.integers(1e6, size=80), unit="s", utc=True),
            "wait": pd.to_timedelta(600 * groups + rng.integers(60, size=80), "s"),
            "plan": pd.Categorical(np.where(groups, "NA", "basic")),
            "size": pd.Categorical.from_codes(groups + rng.integers(2, size=80), ["S", "M", "L"], ordered=True),
            "active": groups == 1,
            "visits": pd.array(20 * groups + rng.integers(15, size=80), "Int64"),
            "vector": [*(groups[:, None] + rng.normal(0, 0.1, (80, 3))).astype(np.float32)],
        }
    )
    frame["seen"] = frame["seen"].dt.tz_convert("Asia/Tokyo")
    frame.loc[3, "joined"] = frame.loc[4, "wait"] = pd.NaT
    frame.loc[5, "visits"] = frame.loc[6, "plan"] = None
    return frame


def convert_to_polars(frame):
    return pl.from_pandas(frame).with_columns(pl.col("size").cast(pl.String).cast(pl.Enum(["S", "M", "L"])))


def get_preparation(data):
    return clustwise.compare(data, k=2, random=0, stability=0, no_auto="copies").details["data"]


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype({name: object for name in ["joined", "seen", "wait", "active", "visits"]}),
        lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype).astype(frame.dtypes[["plan", "size"]]),
        lambda frame: pa.table(frame).to_reader(max_chunksize=30),
        convert_to_polars,
        lambda frame: convert_to_polars(frame).lazy(),
    ],
)
def test_typed_columns_equal_those_of_an_arrow_table(convert):
    frame = create_typed_frame()
    actual = get_preparation(convert(frame))
    assert actual["variables"] == get_preparation(pa.table(frame))["variables"]
    variables = {variable["name"]: variable for variable in actual["variables"]}
    assert [variables[name]["role"] for name in ("joined", "seen", "wait")] == ["date", "date", "duration"]
    assert variables["size"]["levels"] == ["S", "M", "L"]
    assert {"plan", "vector[1]", "vector[3]"} <= variables.keys()


def test_object_columns_keep_their_meaning():
    offsets = [1, 3, 2, 7, 50, 58, 53, 51]
    frame = pd.DataFrame(
        {
            "day": [datetime.date(1970, 1, 1) + datetime.timedelta(offset) for offset in offsets],
            "price": [decimal.Decimal(offset) / 4 for offset in offsets],
            "vector": [[offset, -0.5 * offset] for offset in offsets[:-1]] + [None],
        }
    )
    means = {variable["name"]: variable["mean"] for variable in get_preparation(frame)["variables"]}
    expected = {"day": 28.125, "price": 28.125 / 4, "vector[1]": 174 / 7, "vector[2]": -87 / 7}
    assert means == pytest.approx(expected)


def test_text_and_missing_cells_arrive_unchanged():
    ages = ["<18", "18, on", "old"]
    data = pd.DataFrame(
        {
            'it\'s, "x"': pd.array([1, 2, None, 40, 41, 47, None], dtype="Int64"),
            "zip": pd.Categorical([10, 10, 10, 99, 99, 99, None]),
            "age": pd.Categorical.from_codes([0, 0, 1, 2, 2, 2, -1], ages, ordered=True),
            "land": ["NA", "NA", "NA", "Å\\'\n%", "Å\\'\n%", None, None],
            "a, b": [1.5, 2, 1, 7, 3, 1, 2],
        },
        index=list("aaabbbc"),
    )
    result = clustwise.cluster(data, "pam", k=2, metric="gower", ignore="a, b", weights={"zip": 2})
    assert result.labels["pam"].tolist() == [1, 1, 1, 2, 2, 2, pd.NA]
    assert [(v["name"], v["kind"], v.get("levels")) for v in result.details["data"]["variables"]] == [
        ('it\'s, "x"', "numeric", None),
        ("zip", "categorical", ["10", "99"]),
        ("age", "ordinal", ages),
        ("land", "categorical", ["NA", "Å\\'\n%"]),
    ]
    assert result.predict(data.iloc[[4, 0]])["cluster"].tolist() == [2, 1]


def test_index_names_the_rows_and_is_no_variable():
    data = pd.DataFrame({"x": [0, 1, 10, 12.5]})
    for index in pd.Index([7, 3, 90, 1], name="key"), pd.MultiIndex.from_product([[1, 2], ["a", "b"]]):
        result = clustwise.cluster(data.set_axis(index), "ward", k=2, id=index.name)
        assert result.details["data"]["columns"] == ["x"]
        assert result.details["rows"]["ids"] == [str(name) for name in index]
        assert result.embedding.index.equals(index)


def test_every_digit_arrives():
    x = np.array([[0.0], [0.1 + 0.2], [10.0], [10.1]])
    for data in x, pd.DataFrame(x, columns=["V1"]):
        result = clustwise.score(data, [0, 0, 1, 1], scale="none", indexes="maxdiameter", random=0, stability=0)
        assert result.indexes.loc["labels", "maxdiameter_raw"] == 0.1 + 0.2
        assert result.details["data"]["columns"] == ["V1"]


def test_large_integer_ids_keep_every_digit():
    ids = 2**60 + np.arange(0, 12, 2)
    result = clustwise.cluster(pd.DataFrame({"key": ids, "x": [0, 1, 3, 10, 12, 15.5]}), "ward", k=2, id="key")
    assert result.details["rows"]["ids"] == [str(value) for value in ids]


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: pd.DataFrame(x).rename(columns=lambda j: f"V{j + 1}"),
        sparse.csr_matrix,
        sparse.dok_array,
    ],
)
def test_matrix_types_give_one_result(convert):
    x = np.random.default_rng(1).normal(size=(30, 120)).clip(0)
    expected, actual = clustwise.cluster(x, "ward", k=3), clustwise.cluster(convert(x), "ward", k=3)
    assert actual.details["data"] == expected.details["data"]
    assert actual.predict(convert(x))["cluster"].tolist() == expected.labels["ward"].tolist()


def test_large_sparse_matrix_is_clustered():
    rng, groups = np.random.default_rng(1), np.arange(300) % 3
    rows = np.repeat(np.arange(300), 40)
    x = sparse.coo_array((np.ones(len(rows)), (rows, 100 * groups[rows] + rng.integers(100, size=len(rows)))))
    x.resize((300, 20_000))
    result = clustwise.cluster(x, "kmeans", truth=groups)
    assert result.indexes.loc["kmeans", "ari"] == 1
    assert result.predict(x.tocsr()[:3])["cluster"].tolist() == [1, 2, 3]


def test_given_distances():
    x = np.array([0, 1, 10, 12.0])
    distances = abs(x[:, None] - x)
    for data in distances, pd.DataFrame(distances), pd.DataFrame(distances, list("abcd"), list("abcd")):
        result = clustwise.cluster(data, "single", k=2, metric="precomputed")
        assert result.labels["single"].tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("data", "error", "pattern"),
    [
        (np.array([1, np.inf, 3, 5]), clustwise.ClustwiseError, "row 2.*infinite.*ignore="),
        (pd.DataFrame({"a": []}), clustwise.ClustwiseError, "^the table has no rows"),
        (np.array([1j, 2, 3]), ValueError, "complex"),
        ("iris.csv", TypeError, "for a file"),
    ],
)
def test_invalid_data_are_refused(data, error, pattern):
    with pytest.raises(error, match=pattern):
        clustwise.compare(data)


def test_row_of_totals_gets_no_label(iris):
    data = iris.iloc[:, :4]
    expected = clustwise.cluster(data, "ward", k=3).labels["ward"].tolist()
    data.loc["All"] = data.sum()
    with pytest.warns(clustwise.ClustwiseWarning, match="keep_totals=True"):
        result = clustwise.cluster(data, "ward", k=3)
    assert result.labels.index.equals(data.index)
    assert result.labels["ward"].tolist() == [*expected, pd.NA]


def test_numbers_among_other_objects_stay_numbers():
    result = clustwise.cluster(pd.DataFrame({"x": [0.5, 1, "-", 9.5, 10]}), "ward", k=2)
    assert result.labels["ward"].tolist() == [1, 1, pd.NA, 2, 2]
    with pytest.raises(clustwise.ClustwiseError, match='row 3: "oops" is not a number'):
        clustwise.cluster(pd.DataFrame({"x": [0.5, 1, "oops", 9.5, 10]}), "ward", k=2)


@pytest.mark.parametrize("dtype", [bool, np.longdouble])
def test_arrays_of_rare_dtypes_are_numbers(dtype):
    data = np.array([[0, 0], [0, 0], [1, 1], [1, 1]], dtype)
    assert clustwise.cluster(data, "ward", k=2).labels["ward"].tolist() == [1, 1, 2, 2]
