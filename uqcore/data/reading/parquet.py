"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from ...errors import InputError
from .layout import NO_ROWS
from .limits import check_bytes, check_shape
from .options import RawTable, ReadOptions
from .trimming import ROW_NAMES, unique_names


def read_parquet(data: bytes, options: ReadOptions) -> RawTable:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about, schema = file.metadata, file.schema_arrow
        check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
        # Repeated text is stored once, so it is measured before it is spelled out.
        texts = [field.name for field in schema if _is_text(field.type)]
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
        table.validate(full=True)
        check_bytes(sum(map(_size, table.columns)), unpacked=True)
        columns = [_as_text(column) for column in table.columns]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError("This Parquet file is damaged or cut short; export it again.") from error
    if not columns or not table.num_rows:
        raise InputError(NO_ROWS)
    notes = ["Read as a Parquet file."]
    stored = [ROW_NAMES if name == "__index_level_0__" else name for name in schema.names]
    names = unique_names(stored, notes)
    declared = {n: kind for n, t in zip(names, schema.types, strict=True) if (kind := _kind(t))}
    named = dict(zip(names, columns, strict=True))
    return RawTable(named, "Parquet", options.for_values(), notes, declared)


def _is_text(dtype: pa.DataType) -> bool:
    return dtype in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _kind(dtype: pa.DataType) -> str | None:
    if types.is_integer(dtype) or types.is_floating(dtype) or types.is_decimal(dtype):
        return "number"
    if types.is_timestamp(dtype) or types.is_date(dtype):
        return "date"
    return "category" if types.is_dictionary(dtype) else None


def _size(column: pa.ChunkedArray) -> int:
    if not (types.is_dictionary(column.type) and _is_text(column.type.value_type)):
        return column.nbytes
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats get the shortest digits that read back as the same number."""
    try:
        return column.cast(pa.large_string()).fill_null("")
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:  # lists, records and raw bytes
        cells = ["" if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([cells], pa.large_string())
