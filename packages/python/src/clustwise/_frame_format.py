"""Reads and writes the program's binary column format, which internal/platform/frame defines."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MAGIC = b"CWFRAME\x01"
MISSING_INT32 = np.iinfo(np.int32).min
MISSING_INT64 = np.iinfo(np.int64).min
_DTYPES = {
    "float64": "<f8",
    "float32": "<f4",
    "int64": "<i8",
    "int32": "<i4",
    "boolean": "<i4",
    "date": "<f8",
    "duration": "<f8",
    "text": "u1",
    "category": "u1",
    "mixed": "u1",
}


@dataclass(frozen=True)
class Column:
    """A column to write. The cells of the types text, category and mixed are the bytes from encode_texts."""

    name: str
    type: str
    cells: NDArray[Any]
    is_index: bool = False


def encode_texts(texts: Sequence[str]) -> NDArray[np.uint8]:
    """Return the strings in UTF-8, each followed by a zero byte."""
    joined = "\0".join([*texts, ""])
    if joined.count("\0") != len(texts):
        joined = "".join(text.replace("\0", "\ufffd") + "\0" for text in texts)
    return np.frombuffer(joined.encode(errors="backslashreplace"), np.uint8)


def write_frame(
    path: Path, row_count: int, columns: Sequence[Column], sparse: Any = None, has_labellings: bool = False
) -> None:
    """Write the columns, and then sparse, which is a SciPy matrix in COO format or None."""
    buffers = [(column.cells, np.dtype(_DTYPES[column.type])) for column in columns]
    fields = [
        {"name": column.name, "type": column.type, "size": len(cells) * dtype.itemsize, "is_index": column.is_index}
        for column, (cells, dtype) in zip(columns, buffers, strict=True)
    ]
    header: dict[str, Any] = {"row_count": row_count, "fields": fields, "has_labellings": has_labellings}
    if sparse is not None:
        header |= {"sparse_names": [""] * sparse.shape[1], "entry_count": len(sparse.data)}
        buffers += [(sparse.row, np.dtype("<i4")), (sparse.col, np.dtype("<i4")), (sparse.data, np.dtype("<f8"))]
    encoded = json.dumps(header).encode()
    with path.open("wb") as file:
        file.write(_MAGIC + struct.pack("<I", len(encoded)) + encoded)
        for cells, dtype in buffers:
            file.write(np.ascontiguousarray(cells, dtype).data)


def read_frame(path: Path) -> pd.DataFrame:
    """Return a file that the program wrote. Integers, booleans and text get nullable dtypes."""
    with path.open("rb") as file:
        _, header_size = struct.unpack("<8sI", file.read(12))
        header = json.loads(file.read(header_size))
        columns = {
            field["name"]: _decode_cells(field["type"], bytearray(file.read(field["size"])))
            for field in header["fields"]
        }
    frame: pd.DataFrame = pd.DataFrame(columns, index=pd.RangeIndex(header["row_count"]), copy=False)
    return frame


def _decode_cells(cell_type: str, content: bytearray) -> Any:
    if cell_type == "text":
        return pd.array([text or None for text in content.decode().split("\0")[:-1]], dtype="string")
    cells = np.frombuffer(content, _DTYPES[cell_type])
    if cell_type == "int32":
        return pd.arrays.IntegerArray(cells.astype(np.int64), cells == MISSING_INT32)
    if cell_type == "boolean":
        return pd.arrays.BooleanArray(cells == 1, cells == MISSING_INT32)
    return cells
