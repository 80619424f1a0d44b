CREATE TABLE psyql_models(name TEXT PRIMARY KEY NOT NULL, json TEXT NOT NULL, saved_at TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE VIEW psyql_fits AS SELECT m.name AS name,
  CAST(json_extract(m.json, '$.family') AS TEXT) AS "family",
  CAST(json_extract(m.json, '$.model') AS TEXT) AS "model",
  CAST(json_extract(m.json, '$.n_persons') AS INTEGER) AS "n_persons",
  CAST(json_extract(m.json, '$.n_items') AS INTEGER) AS "n_items",
  CAST(json_extract(m.json, '$.n_responses') AS INTEGER) AS "n_responses",
  CAST(json_extract(m.json, '$.n_parameters') AS INTEGER) AS "n_parameters",
  CAST(json_extract(m.json, '$.loglik') AS REAL) AS "loglik",
  CAST(json_extract(m.json, '$.aic') AS REAL) AS "aic",
  CAST(json_extract(m.json, '$.bic') AS REAL) AS "bic",
  CAST(json_extract(m.json, '$.iterations') AS INTEGER) AS "iterations",
  CAST(json_extract(m.json, '$.converged') AS INTEGER) AS "converged",
  CAST(json_extract(m.json, '$.version') AS TEXT) AS "version",
  m.saved_at AS saved_at
FROM psyql_models AS m
WHERE json_valid(m.json);
CREATE VIEW psyql_irt_items AS SELECT m.name AS name,
  json_extract(i.value, '$.item') AS "item",
  CAST(json_extract(i.value, '$.model') AS TEXT) AS "model",
  CAST(json_extract(i.value, '$.n') AS INTEGER) AS "n",
  CAST(json_extract(i.value, '$.mean') AS REAL) AS "mean",
  CAST(json_extract(i.value, '$.a') AS REAL) AS "a",
  CAST(json_extract(i.value, '$.b') AS REAL) AS "b",
  CAST(json_extract(i.value, '$.c') AS REAL) AS "c",
  CAST(json_extract(i.value, '$.d') AS REAL) AS "d",
  CAST(json_extract(i.value, '$.steps') AS TEXT) AS "steps",
  CAST(json_extract(i.value, '$.se_a') AS REAL) AS "se_a",
  CAST(json_extract(i.value, '$.se_b') AS REAL) AS "se_b",
  CAST(json_extract(i.value, '$.se_c') AS REAL) AS "se_c",
  CAST(json_extract(i.value, '$.se_steps') AS TEXT) AS "se_steps",
  CAST(json_extract(i.value, '$.scale') AS REAL) AS "scale",
  CAST(CASE WHEN coalesce(json_type(p.value, '$.groups'), json_type(p.value, '$.nodes')) IS NULL THEN json_extract(p.value, '$.mean') END AS REAL) AS pop_mean,
  CAST(CASE WHEN coalesce(json_type(p.value, '$.groups'), json_type(p.value, '$.nodes')) IS NULL THEN json_extract(p.value, '$.sd') END AS REAL) AS pop_sd,
  CAST(json_extract(i.value, '$.flags') AS TEXT) AS "flags"
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$') AS p
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.items') AS i
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'irt' AND p.key = 'population';
CREATE VIEW psyql_dina_items AS SELECT m.name AS name,
  json_extract(i.value, '$.item') AS "item",
  CAST(json_extract(i.value, '$.model') AS TEXT) AS "model",
  CAST(json_extract(i.value, '$.attributes') AS TEXT) AS "attributes",
  CAST(json_extract(i.value, '$.n') AS INTEGER) AS "n",
  CAST(json_extract(i.value, '$.mean') AS REAL) AS "mean",
  CAST(json_extract(i.value, '$.guess') AS REAL) AS "guess",
  CAST(json_extract(i.value, '$.slip') AS REAL) AS "slip",
  CAST(json_extract(i.value, '$.se_guess') AS REAL) AS "se_guess",
  CAST(json_extract(i.value, '$.se_slip') AS REAL) AS "se_slip",
  CAST(json_extract(i.value, '$.flags') AS TEXT) AS "flags"
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.items') AS i
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'cdm' AND json_extract(i.value, '$.model') IN ('dina', 'dino');
CREATE VIEW psyql_gdina_items AS SELECT m.name AS name,
  json_extract(i.value, '$.item') AS "item",
  CAST(json_extract(i.value, '$.model') AS TEXT) AS "model",
  CAST(json_extract(i.value, '$.attributes') AS TEXT) AS "attributes",
  CAST(json_extract(p.value, '$.pattern') AS TEXT) AS "pattern",
  CAST(json_extract(p.value, '$.n') AS REAL) AS "n",
  CAST(json_extract(p.value, '$.p') AS REAL) AS "p",
  CAST(json_extract(p.value, '$.se') AS REAL) AS "se",
  CAST(json_extract(p.value, '$.delta') AS REAL) AS "delta",
  CAST(json_extract(p.value, '$.flags') AS TEXT) AS "flags",
  CAST(json_extract(i.value, '$.q_prob') AS REAL) AS "q_prob"
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.items') AS i
  CROSS JOIN json_each(i.value, '$.patterns') AS p
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'cdm' AND p.type = 'object';
CREATE VIEW psyql_attributes AS SELECT m.name AS name,
  CAST(json_extract(a.value, '$.attribute') AS TEXT) AS "attribute",
  CAST(json_extract(a.value, '$.prevalence') AS REAL) AS "prevalence",
  CAST(json_extract(a.value, '$.flags') AS TEXT) AS "flags"
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.population.attributes') AS a
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'cdm';
CREATE VIEW psyql_item_attributes AS SELECT m.name AS name,
  json_extract(i.value, '$.item') AS "item",
  CAST(a.value AS TEXT) AS attribute
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.items') AS i
  CROSS JOIN json_each(i.value, '$.attributes') AS a
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'cdm';
CREATE VIEW psyql_groups AS SELECT m.name AS name,
  json_extract(g.value, '$.group') AS "group",
  CAST(json_extract(g.value, '$.n') AS INTEGER) AS "n",
  CAST(json_extract(g.value, '$.mean') AS REAL) AS "mean",
  CAST(json_extract(g.value, '$.sd') AS REAL) AS "sd",
  CAST(json_extract(g.value, '$.reference') AS INTEGER) AS "reference",
  CAST(json_extract(g.value, '$.flags') AS TEXT) AS "flags"
FROM psyql_models AS m
  CROSS JOIN json_each(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.population.groups') AS g
WHERE json_extract(CASE WHEN json_valid(CAST(m.json AS TEXT)) THEN CAST(m.json AS TEXT) END, '$.family') = 'irt';
