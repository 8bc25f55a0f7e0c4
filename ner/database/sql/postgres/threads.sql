CREATE INDEX IF NOT EXISTS threads_by_date ON threads (created NULLS FIRST, post_id);
