-- Take out the posts in `leaving`, with all that hangs on them.

UPDATE entities SET mentions = entities.mentions - gone.mentions, posts = entities.posts - gone.posts
FROM (
    SELECT name, label, count(*) AS mentions, count(DISTINCT post_id) AS posts
    FROM mentions WHERE post_id IN (SELECT post_id FROM leaving)
    GROUP BY name, label
) AS gone
WHERE gone.name = entities.name AND gone.label = entities.label;
DELETE FROM entities WHERE mentions = 0;

DELETE FROM mentions WHERE post_id IN (SELECT post_id FROM leaving);
DELETE FROM attribute_values WHERE post_id IN (SELECT post_id FROM leaving);
DELETE FROM post_terms WHERE post_id IN (SELECT post_id FROM leaving);
DELETE FROM posts WHERE post_id IN (SELECT post_id FROM leaving);
