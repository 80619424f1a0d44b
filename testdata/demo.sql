-- What `make demo` runs, on the tables of load.sql.
SELECT psyql_init() AS "a table for models";

.print
.print DINA: 536 pupils on 20 fraction subtractions. Which items are guessed, and which slipped on?
SELECT item, attributes, round(guess, 3) AS guess, round(slip, 3) AS slip, flags
FROM dina_fit('fraction', 'fraction_q') ORDER BY slip DESC LIMIT 6;

.print
.print IRT: the abilities of the first of 2,922 candidates on 28 grammar items.
REPLACE INTO psyql_models(name, json) VALUES ('grammar', irt_fit('ecpe'));
SELECT person, total, theta, se FROM irt_eap('ecpe', 'grammar') LIMIT 6;

.print
.print Calibration: four of those items are left out of the bank. Which skills do their answers point to?
REPLACE INTO psyql_models(name, json)
VALUES ('bank', gdina_fit('SELECT * FROM ecpe WHERE item NOT IN (''E4'', ''E7'', ''E10'', ''E22'')', 'ecpe_q'));
SELECT DISTINCT item, found.attributes AS found, round(q_prob, 2) AS q_prob, published.attributes AS published
FROM gdina_calibrate('ecpe', 'bank', 'method=bayes') found JOIN dina_fit('ecpe', 'ecpe_q') published USING (item);
.print The published column is a judgement of experts. On real data the two often differ: see docs/calibration.md.

.print
.print A report with plots is in build/report.html.
.report ecpe grammar build/report.html
