"""Keys of several columns as single values, which Arrow can look up."""

from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc


def keys(rows: pa.Table) -> pa.Array:
    """Each row's input, source and id as one value. A digest stands for the input, whose URI may be long."""
    inputs = rows["input"].combine_chunks().dictionary_encode()
    digests = [blake2b(uri.encode(), digest_size=12).digest() for uri in inputs.dictionary.to_pylist()]
    return joined(pa.array(digests, pa.large_binary()).take(inputs.indices), rows["source"], rows["id"])


def joined(*columns: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One value a row. Between its columns stands a byte that no UTF-8 text holds."""
    binary = (column.cast(pa.large_binary()) for column in columns)
    return pc.binary_join_element_wise(*binary, pa.scalar(b"\xff", pa.large_binary())).combine_chunks()
