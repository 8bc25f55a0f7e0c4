CREATE INDEX IF NOT EXISTS post_index ON post_terms USING gin (string_to_array(terms, ' '));
