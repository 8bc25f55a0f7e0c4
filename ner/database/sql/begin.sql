CREATE TEMP TABLE stale (low {row_id} PRIMARY KEY, high bigint);
CREATE TEMP TABLE arriving (post_id {row_id} PRIMARY KEY);
