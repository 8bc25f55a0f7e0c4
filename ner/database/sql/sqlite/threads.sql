CREATE INDEX IF NOT EXISTS threads_by_date ON threads (created, post_id);
