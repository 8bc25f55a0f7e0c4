"""The only code that imports pyspark: DataFrame stages and the jobs' bodies."""
