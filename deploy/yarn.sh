#!/bin/sh
# YARN or EMR, from the checkout, after `make pack`: deploy/yarn.sh INPUT... --output URI [--db URL]
# The driver runs from the archive too. On EMR, the instances' role gives boto3 its credentials.
exec spark-submit --master yarn --deploy-mode cluster \
    --archives dist/environment.tar.gz#environment \
    --conf spark.pyspark.python=./environment/python \
    --executor-cores 4 --executor-memory 1g --conf spark.executor.memoryOverhead=4g \
    --conf spark.driver.memoryOverhead=2g \
    jobs/tag.py "$@"
