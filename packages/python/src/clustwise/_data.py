"""Accepts the table types of NumPy, pandas, polars, Arrow and SciPy, and imports none of the optional ones itself."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._columns import encode_frame, encode_series, format_levels
from ._frame_format import write_frame


@dataclass(frozen=True)
class Table:
    """A table in the form in which the program receives it."""

    index: pd.Index
    write: Callable[[Path], object]
    column_names: list[Any] = field(default_factory=list)  # Empty for an array.
    ordered_levels: dict[str, list[str]] = field(default_factory=dict)


def is_instance(value: object, module_name: str, *class_names: str) -> bool:
    """Report whether value has one of the classes. A module that is not imported yet can have no instances."""
    module = sys.modules.get(module_name)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in class_names))


def collect_table(data: Any) -> Any:
    """Return a lazy frame or an Arrow stream as a table in memory, and other data unchanged."""
    if is_instance(data, "polars", "LazyFrame"):
        return data.collect()
    if is_instance(data, "polars", "Series"):
        return data.to_frame()
    if isinstance(data, pd.DataFrame | pd.Series) or is_instance(data, "polars", "DataFrame"):
        return data
    is_array = is_instance(data, "pyarrow", "Array", "ChunkedArray")
    if is_array or hasattr(data, "__arrow_c_stream__"):
        import pyarrow

        return pyarrow.table({"": data} if is_array else data)
    return data


def convert_table(data: Any) -> Table:
    """Return data as a Table. The columns of an array are named V1, V2 and so on."""
    if isinstance(data, str | bytes | os.PathLike):
        raise TypeError("data must be a data frame or an array; for a file, use pandas or the command")
    data = collect_table(data)
    if is_instance(data, "polars", "DataFrame"):
        return _convert_polars(data)
    if is_instance(data, "pyarrow", "Table"):
        return _convert_arrow(data)
    if is_instance(data, "scipy.sparse", "spmatrix", "sparray"):
        if data.ndim != 2 or data.dtype.kind == "c":
            raise ValueError(f"sparse data must be a real matrix, not {data.dtype} of the shape {data.shape}")
        row_count = data.shape[0]
        return Table(pd.RangeIndex(row_count), lambda path: write_frame(path, row_count, [], data.tocoo()))
    if isinstance(data, np.ndarray) and data.dtype.kind in "biuf" and data.ndim > 0 and not np.ma.is_masked(data):
        return Table(pd.RangeIndex(len(data)), partial(_write_array, np.asarray(data)))
    frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data)
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])) and not isinstance(data, pd.DataFrame):
        frame = frame.set_axis([f"V{j + 1}" for j in range(frame.shape[1])], axis="columns")
    ordered_levels = {
        str(name): format_levels(dtype.categories)
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    }
    return Table(
        frame.index, lambda path: write_frame(path, len(frame), encode_frame(frame)), [*frame.columns], ordered_levels
    )


def _write_array(array: np.ndarray[Any, Any], path: Path) -> None:
    with path.open("wb") as file:
        np.save(file, array.astype(np.float64) if array.itemsize > 8 else array, allow_pickle=False)


def _convert_polars(frame: Any) -> Table:
    enum = sys.modules["polars"].Enum
    levels = {name: dtype.categories.to_list() for name, dtype in frame.schema.items() if isinstance(dtype, enum)}
    return Table(pd.RangeIndex(frame.height), frame.write_ipc_stream, frame.columns, levels)


def _convert_arrow(table: Any) -> Table:
    import pyarrow

    def write_stream(path: Path) -> None:
        with pyarrow.ipc.new_stream(str(path), table.schema) as writer:
            writer.write_table(table)

    levels = {
        column.name: [str(level) for level in table[j].combine_chunks().dictionary.to_pylist()]
        for j, column in enumerate(table.schema)
        if pyarrow.types.is_dictionary(column.type) and column.type.ordered
    }
    return Table(pd.RangeIndex(table.num_rows), write_stream, table.column_names, levels)


def convert_labels(labels: Any, data: Table, argument: str) -> Table:
    """Return one or several labellings of the rows of data. argument names them in errors and is the default name."""
    named_values = _split_labellings(collect_table(labels), argument)
    columns = [encode_series(str(name), _align_rows(values, data.index, argument)) for name, values in named_values]
    if not columns:
        raise ValueError(f"{argument} has no columns")
    write = partial(write_frame, row_count=len(data.index), columns=columns, has_labellings=True)
    return Table(data.index, write, [column.name for column in columns])


def _split_labellings(labels: Any, default_name: str) -> list[tuple[Any, Any]]:
    if isinstance(labels, Mapping | pd.DataFrame):
        return list(labels.items())
    if is_instance(labels, "polars", "DataFrame"):
        return [(series.name or default_name, series) for series in labels]
    if is_instance(labels, "pyarrow", "Table"):
        return [(name or default_name, labels[j]) for j, name in enumerate(labels.column_names)]
    if not isinstance(labels, pd.Series | pd.Categorical) and np.ndim(labels) == 2:
        columns = np.asarray(labels).T
        return [(f"{default_name}{j}" if len(columns) > 1 else default_name, c) for j, c in enumerate(columns, 1)]
    name = getattr(labels, "name", None)
    return [(default_name if name is None else name, labels)]


def _align_rows(values: Any, index: pd.Index, argument: str) -> pd.Series:
    """Return values as a Series in the order of the data's rows. A guess at that order could be silently wrong."""
    if isinstance(values, pd.Series) and not values.index.equals(index):
        raise ValueError(
            f"the index of {argument} is not the data's; give {argument}.reindex(data.index) to match rows by index, "
            f"or {argument}.to_numpy() to match them by position"
        )
    if is_instance(values, "polars", "Series"):
        values = values.to_list()
    elif is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        values = values.to_pylist()
    if np.ndim(values) != 1:
        raise ValueError(f"{argument} must hold one label for each row, but has {np.ndim(values)} dimensions")
    if len(values) != len(index):
        raise ValueError(f"{argument} has {len(values)} rows, but the data have {len(index)}")
    series: pd.Series = pd.Series(values)
    return series
