#!/bin/sh
# Kubernetes, with the image of deploy/Dockerfile:
#   API=https://HOST:6443 IMAGE=NAME deploy/kubernetes.sh INPUT... --output URI [--db URL]
# The service account `spark` must be allowed to create pods and to reach S3.
exec spark-submit --master "k8s://${API:?}" --deploy-mode cluster \
    --conf spark.kubernetes.container.image="${IMAGE:?}" \
    --conf spark.kubernetes.authenticate.driver.serviceAccountName=spark \
    --conf spark.pyspark.python=/opt/environment/python \
    --conf spark.executor.instances=4 \
    --executor-cores 4 --executor-memory 1g --conf spark.executor.memoryOverhead=4g \
    --conf spark.driver.memoryOverhead=2g \
    local:///opt/jobs/tag.py "$@"
