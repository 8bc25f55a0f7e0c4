"""Print what `troubletag tag` found: python examples/show_results.py OUTPUT"""

import sys
from textwrap import shorten

import pyarrow.parquet as pq

for post in pq.read_table(f"{sys.argv[1]}/posts").to_pylist()[:6]:
    print(f"\n{shorten(post['text'], 110)}")
    for entity in post["entities"]:
        version = f", version {entity['version']}" if entity["version"] else ""
        print(f"  {entity['label']:<12} {entity['text']:<22} {entity['name']}{version}")
    for value in post["attributes"] or []:
        print(f"  {value['attribute']:<12} {shorten(value['text'], 90)}")
