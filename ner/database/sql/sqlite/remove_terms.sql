INSERT INTO post_index (post_index, rowid, terms)
SELECT 'delete', post_id, terms FROM post_terms WHERE post_id IN (SELECT post_id FROM leaving) ORDER BY post_id;
