"""The only code that imports pyspark: DataFrame stages and the jobs' bodies."""

from ner.spark.dataframe import tag

__all__ = ["tag"]
