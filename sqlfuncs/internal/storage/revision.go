package storage

import "github.com/psyql/psyql/sqlfuncs/function"

// RevisionColumn belongs to the view psyql_fits. It gets a new random value
// whenever a model is stored, and so tells an unchanged model without its JSON being read.
var RevisionColumn = Column{Name: "revision", Type: function.Text, Value: "hex(randomblob(16))", hidden: true}

// Revision is the SQL for the revision of the model ?2 in psyql_models. It is
// NULL unless that table is main's, and the triggers that renew revisions are there.
const Revision = `(SELECT revision FROM main.psyql_rows_fits WHERE name = ?2
	AND (SELECT count(*) FROM main.sqlite_schema WHERE type = 'trigger' AND name GLOB 'psyql_rows_on_*') = 3
	AND NOT EXISTS (SELECT 1 FROM sqlite_temp_schema WHERE name = 'psyql_models' COLLATE NOCASE))`
