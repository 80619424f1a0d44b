-- Made-up tests whose names are long, have no spaces, hold markup and are partly Chinese.
CREATE TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 16) SELECT i FROM n;
CREATE VIEW names AS
SELECT i, iif(i % 4, 'Q' || i, '<u>第' || i || '题_with_a_long_name_that_has_no_spaces_and_goes_on_and_on_and_on') AS item,
       iif(i % 2, '<u>分数的加法', 'subtracting_mixed_numbers_') || i AS skill
FROM n;

CREATE TABLE ratings AS
SELECT item, 'gpcm' AS model, iif(i = 4, -0.8, 1.2) AS a, iif(i = 2, '[1, -1, 0.5]', json_array(i / 8.0 - 2, i / 8.0 - 1, i / 8.0)) AS steps
FROM names WHERE i <= 10;

CREATE TABLE skills AS
SELECT item, json_array(skill) AS attributes, 0.1 AS guess, 0.1 AS slip FROM names WHERE i <= 14;

CREATE TABLE ratings_log AS SELECT '<u>pupil_' || person AS person, item, score FROM psyql_simulate('ratings', 'persons=60');
CREATE TABLE skills_log AS
SELECT '<u>pupil_' || person AS person, item, score FROM psyql_simulate('skills', 'persons=40', 'classes=uniform');

-- Each learner tries four items ten times, and most get better.
CREATE TABLE practice_log AS
SELECT '<u>pupil_' || p.i AS person, item, 10 * try.i + names.i AS step, (p.i * 37 + try.i * 53 + names.i * 29) % 100 < 4 * p.i + 6 * try.i AS score
FROM n p, n try, names WHERE try.i <= 10 AND names.i <= 4;

CREATE TABLE models(name, model, options);
INSERT INTO models VALUES ('ratings', 'ratings', NULL), ('skills', 'skills', 'classes=uniform'),
  ('practice', kt_fit('practice_log', 'SELECT item, skill FROM names WHERE i <= 4', 'order=step'), NULL);

CREATE TABLE samples AS
SELECT format('/%s/%s/%s', name, subject.value, lang.value) AS path,
       psyql_report(
         format('SELECT * FROM %s_log WHERE %s', name, iif(subject.value = 'persons', 'person GLOB ''*l_[123]''', 1)),
         model, 'for=' || subject.value, 'lang=' || lang.value, 'title=<u>期末考试</u>', coalesce(options, 'threads=1')) AS page
FROM models, json_each('["test", "class", "persons"]') subject, json_each('["en", "zh"]') lang;
