"""A nightly run under Airflow 3. A retry does only the work that is left."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

START = datetime(2025, 1, 1, tzinfo=UTC)

with DAG("troubletag", schedule="0 2 * * *", start_date=START, catchup=False, max_active_runs=1):
    BashOperator(
        task_id="tag",
        cwd="/srv/troubletag",
        bash_command=".venv/bin/troubletag tag s3://corpus/posts --output s3://corpus/tagged --db posts.db",
        skip_on_exit_code=4,  # Another run is at work on this output.
        retries=2,
        retry_delay=timedelta(minutes=10),
    )
