"""Encodes pandas columns for the program, and keeps their types."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ._frame_format import MISSING_INT32, MISSING_INT64, Column, encode_texts

_INFERRED_NUMBERS = {"decimal", "floating", "mixed-integer-float"}
_INFERRED_DATES = {"date", "datetime", "datetime64"}


def encode_frame(frame: pd.DataFrame) -> list[Column]:
    """Return the frame's columns, after its index unless that is the default one."""
    columns = _encode_index(frame)
    dtypes = set(frame.dtypes)
    if dtypes in ({np.dtype("float64")}, {np.dtype("float32")}) and frame.shape[1] > 100:
        # A Series for each column would dominate the time of a prediction for a few rows.
        cell_type = str(dtypes.pop())
        named_cells = zip(frame.columns.tolist(), frame.to_numpy().T, strict=True)
        return columns + [Column(str(name), cell_type, cells) for name, cells in named_cells]
    for name, series in frame.items():
        columns += _split_vectors(str(name), series) or [encode_series(str(name), series)]
    return columns


def _encode_index(frame: pd.DataFrame) -> list[Column]:
    index = frame.index
    name = index.name if isinstance(index.name, str) and index.name else "row_name"
    if name in frame.columns or name == "row_name" and index.nlevels == 1 and index.equals(pd.RangeIndex(len(frame))):
        return []
    if types.is_signed_integer_dtype(index.dtype) and not index.hasnans:
        return [Column(name, "int64", index.to_numpy(np.int64), is_index=True)]
    return [Column(name, "text", encode_texts(list(map(str, index))), is_index=True)]


def _split_vectors(name: str, series: pd.Series) -> list[Column]:
    """Return a column for each position if the cells are numeric vectors of one length, and otherwise none."""
    if series.dtype.kind != "O" or isinstance(series.dtype, pd.CategoricalDtype | pd.StringDtype):
        return []
    is_present = series.notna().to_numpy()
    vectors = series.to_numpy()[is_present]
    if len(vectors) == 0 or not isinstance(vectors[0], np.ndarray | list | tuple):
        return []
    try:
        matrix = np.array(vectors.tolist())
        if matrix.dtype == object:
            matrix = matrix.astype(np.float64)  # None becomes NaN.
    except (TypeError, ValueError):
        return []
    if matrix.dtype.kind not in "biuf":
        return []
    matrix = matrix.reshape(len(vectors), -1)
    cell_type = "float32" if matrix.dtype == np.float32 else "float64"
    transposed = np.full((matrix.shape[1], len(series)), np.nan, cell_type)
    transposed.T[is_present] = matrix
    return [Column(f"{name}[{position}]", cell_type, cells) for position, cells in enumerate(transposed, 1)]


def encode_series(name: str, series: pd.Series) -> Column:
    """Return one column. Cells of a type that the program lacks become text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = np.array([*format_levels(series.dtype.categories), ""], dtype=object)
        return Column(name, "category", encode_texts(levels[series.cat.codes.to_numpy()].tolist()))
    series = _convert_objects(series)
    kind = series.dtype.kind
    if kind == "b":
        cells = series.astype("boolean").to_numpy(np.int32, na_value=MISSING_INT32)
        return Column(name, "boolean", cells)
    if kind == "i" or kind == "u" and not (series > np.iinfo(np.int64).max).any():
        return Column(name, "int64", series.to_numpy(np.int64, na_value=MISSING_INT64 if series.hasnans else 0))
    if kind == "f":
        cell_type = "float32" if series.dtype == np.float32 else "float64"
        return Column(name, cell_type, series.to_numpy(cell_type, na_value=np.nan))
    if kind == "M":
        times = pd.to_datetime(series, utc=True).to_numpy("datetime64[us]", na_value=np.datetime64("NaT", "us"))
        return Column(name, "date", (times - np.datetime64(0, "us")) / np.timedelta64(1, "s"))
    if kind == "m":
        return Column(name, "duration", series.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
    if kind == "c":
        raise ValueError(f"column {name!r} holds complex numbers; split it into real columns")
    texts = series.to_numpy(object, na_value="").tolist()
    if isinstance(series.dtype, pd.StringDtype):
        return Column(name, "text", encode_texts(texts))
    has_numbers = any(issubclass(cell_type, float | int | np.number) for cell_type in set(map(type, texts)))
    return Column(name, "mixed" if has_numbers else "text", encode_texts([*map(str, texts)]))


def _convert_objects(series: pd.Series) -> pd.Series:
    """Return the series with a dtype of numbers, booleans, dates or durations, if its cells are such."""
    dtype: Any = series.dtype
    if isinstance(dtype, pd.SparseDtype):
        return _convert_objects(pd.Series(series.to_numpy()))
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(series).to_timestamp().to_series()
    if dtype.kind != "O" or isinstance(dtype, pd.StringDtype):
        return series
    series = pd.Series(np.where(series.notna(), series.to_numpy(object), np.array(None)), dtype=object)
    inferred = types.infer_dtype(series, skipna=True)
    if inferred in _INFERRED_NUMBERS or inferred == "empty":
        return series.astype(np.float64)
    if inferred == "integer" and max(map(abs, map(int, series.dropna()))) <= np.iinfo(np.int64).max:
        return series.astype("Int64")
    if inferred == "boolean":
        return series.astype("boolean")
    if inferred in _INFERRED_DATES:
        return pd.to_datetime(series, utc=True)
    if inferred == "timedelta":
        return pd.to_timedelta(series)
    return series


def format_levels(levels: pd.Index) -> list[str]:
    """Return the categories as text. 1.0 becomes 1, since a missing cell makes pandas turn integers into floats."""
    return [str(level).removesuffix(".0") if isinstance(level, float) else str(level) for level in levels]
