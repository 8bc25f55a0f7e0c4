CREATE INDEX threads_by_date ON threads (created NULLS FIRST, post_id);

CREATE INDEX post_index ON post_terms USING gin (string_to_array(terms, ' '));

-- How many posts hold each term, which GIN cannot tell. The names are those of SQLite's fts5vocab.
CREATE TABLE vocabulary (
    term {key} PRIMARY KEY,
    doc bigint NOT NULL
);
