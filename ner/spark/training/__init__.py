"""The training jobs. Each reads the last one's Parquet: preprocess, cluster, autolabel, train."""
