INSERT INTO post_index (rowid, terms)
SELECT post_id, terms FROM post_terms WHERE post_id IN (SELECT post_id FROM arriving) ORDER BY post_id;
