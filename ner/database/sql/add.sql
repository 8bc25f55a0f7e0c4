-- Move in the staged rows that `arriving` names.

INSERT INTO posts SELECT staged.* FROM staged_posts AS staged CROSS JOIN arriving
WHERE arriving.post_id = staged.post_id;

INSERT INTO post_terms SELECT staged.* FROM staged_post_terms AS staged CROSS JOIN arriving
WHERE arriving.post_id = staged.post_id;

INSERT INTO mentions SELECT staged.* FROM staged_mentions AS staged CROSS JOIN arriving
WHERE arriving.post_id = staged.post_id;

INSERT INTO attribute_values SELECT staged.* FROM staged_attribute_values AS staged CROSS JOIN arriving
WHERE arriving.post_id = staged.post_id;

INSERT INTO entities
SELECT name, label, count(*), count(DISTINCT staged.post_id) FROM staged_mentions AS staged CROSS JOIN arriving
WHERE arriving.post_id = staged.post_id
GROUP BY name, label
ON CONFLICT (name, label) DO UPDATE
SET mentions = entities.mentions + excluded.mentions, posts = entities.posts + excluded.posts;
