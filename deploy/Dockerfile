# After `make pack`: docker build -f deploy/Dockerfile --build-arg SPARK_IMAGE=NAME -t troubletag .
# SPARK_IMAGE is a Spark image for Kubernetes that has the Python version that packed the archive.
ARG SPARK_IMAGE
FROM ${SPARK_IMAGE}
ADD dist/environment.tar.gz /opt/environment/
COPY jobs /opt/jobs
