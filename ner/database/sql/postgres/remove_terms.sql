UPDATE vocabulary SET doc = vocabulary.doc - gone.doc
FROM (
    SELECT term, count(*) AS doc FROM (SELECT unnest(terms) AS term FROM leaving JOIN distinct_terms USING (post_id)) AS held
    GROUP BY term
) AS gone
WHERE gone.term = vocabulary.term;

DELETE FROM vocabulary WHERE doc = 0;
