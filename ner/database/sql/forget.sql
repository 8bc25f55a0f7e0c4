CREATE TEMP TABLE leaving AS
SELECT post_id, source, id, thread FROM posts
WHERE source IN (SELECT source FROM forgotten WHERE id = '') OR (source, id) IN (SELECT * FROM forgotten);

DELETE FROM shadowed
WHERE source IN (SELECT source FROM forgotten WHERE id = '') OR (source, id) IN (SELECT * FROM forgotten);
