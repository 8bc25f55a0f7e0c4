-- How many posts hold each term, which GIN cannot tell. The names are those of SQLite's fts5vocab.
CREATE TABLE vocabulary (
    term {key} PRIMARY KEY,
    doc bigint NOT NULL
);

-- Each post's distinct terms. A tsvector is the quick way to them, but holds only a megabyte.
CREATE VIEW distinct_terms AS
SELECT post_id, CASE WHEN octet_length(terms) < 500000
    THEN tsvector_to_array(array_to_tsvector(string_to_array(terms, ' ')))
    ELSE ARRAY(SELECT DISTINCT string_to_table(terms, ' '))
END AS terms
FROM post_terms;
