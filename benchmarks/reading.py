"""CPU time to read a corpus as finished posts, in each table format, beside Arrow's bare reader.

python benchmarks/reading.py ../shared/data/corpus
"""

import argparse
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

from ner.sources import Reader


def written(write: Callable[..., None], table: pa.Table) -> bytes:
    write(table, stream := io.BytesIO())
    return stream.getvalue()


def best_seconds(read: Callable[..., Any], data: bytes, *arguments: Any) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        read(io.BytesIO(data), *arguments)
        times.append(time.process_time() - start)
    return min(times)


def count_posts(stream: io.BytesIO, name: str) -> int:
    return sum(len(batch.posts) for batch in Reader().read(stream, name))


def read_csv(stream: io.BytesIO) -> pa.Table:
    return pa.csv.read_csv(stream, parse_options=pa.csv.ParseOptions(newlines_in_values=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .jsonl.gz files")
    paths = sorted(parser.parse_args().corpus.glob("*.jsonl.gz"))
    lines = b"".join(pa.input_stream(path).read() for path in paths)
    table = pa.Table.from_pylist([orjson.loads(line) for line in lines.splitlines()])
    inputs = {
        "posts.jsonl": (lines, pa.json.read_json),
        "posts.parquet": (written(pa.parquet.write_table, table), pa.parquet.read_table),
        "posts.csv": (written(pa.csv.write_csv, table), read_csv),
    }
    print("| File | Posts | troubletag, µs a post | Arrow, parsing only |\n|---|---|---|---|")
    for name, (data, peer) in inputs.items():
        posts = count_posts(io.BytesIO(data), name)
        ours, theirs = best_seconds(count_posts, data, name), best_seconds(peer, data)
        print(f"| {name} | {posts:,} | {ours / posts * 1e6:.1f} | {theirs / posts * 1e6:.1f} |")


if __name__ == "__main__":
    main()
