-- What `make demo` runs, on the real data of load.sql.
SELECT psyql_init() AS "a table for models";

.print
.print Abilities: three of 2,922 candidates on 28 grammar items.
REPLACE INTO psyql_models(name, json) VALUES ('grammar', irt_fit('ecpe'));
SELECT person, total, theta, se FROM irt_eap('ecpe', 'grammar') WHERE person IN (1, 10, 2000);

.print
.print An adaptive test: the second item, after a right and after a wrong answer to the first.
SELECT answers.value AS answers, theta, item AS next FROM json_each('[{"E12": 1}, {"E12": 0}]') answers,
  irt_eap(answers.value, 'grammar'), psyql_next(answers.value, 'grammar');

.print
.print Equating: what a total on the test's first 14 items is worth on its last 14.
SELECT total, equated FROM irt_equate('grammar',
  'from=SELECT item FROM ecpe_q WHERE rowid <= 14', 'to=SELECT item FROM ecpe_q WHERE rowid > 14') WHERE total IN (7, 11);

.print
.print Subscales: how the test's three skills correlate.
SELECT dimension, other, correlation, se
FROM irt_dimensions(irt_fit('ecpe', 'dimensions=SELECT item, attributes ->> 0 AS dimension FROM dina_fit(''ecpe'', ''ecpe_q'')'))
WHERE dimension <> other;

.print
.print Diagnosis: what two of 536 pupils lack in subtracting fractions, and what each should practise.
REPLACE INTO psyql_models(name, json) VALUES ('fractions', dina_fit('fraction', 'fraction_q'));
CREATE TEMP VIEW pupils AS SELECT * FROM fraction WHERE person IN (1, 4);
SELECT person, lacks, item AS practise, reason
FROM (SELECT person, group_concat(attribute, ', ') AS lacks FROM cdm_mastery('pupils', 'fractions') WHERE p < 0.1 GROUP BY person)
JOIN psyql_next('pupils', 'fractions', 'goal=practice') USING (person);

.print
.print A wrong key: on this item of a real test, the abler candidates chose another answer.
SELECT item, option, is_key, share, r_rest, flags
FROM ctt_options('sat_raw', 'layout=wide', 'key=sat_key', 'missing=8') WHERE item = 'S32' AND (is_key OR flags NOTNULL);

.print
.print Calibration: four items are left out of a bank. Which skills do their answers point to?
REPLACE INTO psyql_models(name, json)
VALUES ('bank', gdina_fit('SELECT * FROM ecpe WHERE item NOT IN (''E4'', ''E7'', ''E10'', ''E22'')', 'ecpe_q'));
SELECT DISTINCT item, found.attributes AS found, round(q_prob, 2) AS q_prob, published.attributes AS published
FROM gdina_calibrate('ecpe', 'bank', 'method=bayes') found JOIN dina_fit('ecpe', 'ecpe_q') published USING (item);
.print The published column is a judgement of experts. On real data the two often differ: see docs/calibration.md.

.print
.print Reports: build/report.html is on the test, and build/class.html on a class of 25.
.report ecpe grammar build/report.html
CREATE TEMP VIEW class AS SELECT * FROM fraction WHERE person <= 25;
.report class fractions build/class.html for=class
.print Knowledge tracing needs a log of practice, which these data lack: docs/practice.md simulates one.
