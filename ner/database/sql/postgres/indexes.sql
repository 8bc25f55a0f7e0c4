CREATE INDEX IF NOT EXISTS threads_by_date ON threads (created NULLS FIRST, post_id);
CREATE INDEX IF NOT EXISTS post_index ON post_terms USING gin (string_to_array(terms, ' '));
