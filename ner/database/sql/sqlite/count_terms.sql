-- FTS5 counts a term by reading its every entry. Once a load is cheaper than once a search.
DELETE FROM vocabulary;
INSERT INTO vocabulary SELECT term, doc FROM post_index_terms;
