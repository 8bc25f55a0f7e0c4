"""Bounds on input. Each is far above real use; together they bound a worker's memory and time."""

MIB = 1 << 20

CHUNK_BYTES = 2 * MIB  # How much input is parsed at once.
HEAD_BYTES = 64 << 10  # How much of a file is looked at to tell its format.

MAX_RECORD_BYTES = 64 * MIB
MAX_CONTAINERS = 4  # Archives and compressed files within one another.
MAX_EXPANSION = 500  # Unpacked bytes for each byte of the file...
FREE_EXPANSION_BYTES = 256 * MIB  # ...or this many, if that is more.

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES // MIB} MiB"
