"""The training jobs. Each reads the last one's Parquet: preprocess, then cluster and autolabel, then train."""
