-- Turn the election into the posts that leave and arrive, and note the rows that lost.

CREATE TEMP TABLE leaving AS
SELECT post_id, source, id, thread FROM posts
WHERE post_id IN (SELECT post_id FROM withdrawn UNION ALL SELECT post_id FROM beaten WHERE home = 'posts');

INSERT INTO arriving
SELECT post_id FROM offered WHERE NOT EXISTS (SELECT 1 FROM beaten WHERE post_id = offered.post_id);

DELETE FROM shadowed
WHERE post_id IN (SELECT post_id FROM stale CROSS JOIN shadowed WHERE post_id BETWEEN low AND high);

INSERT INTO shadowed SELECT post_id, source, id, updated, input, text_md5 FROM beaten WHERE home <> 'shadowed';
