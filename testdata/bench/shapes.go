package main

import (
	"cmp"
	"fmt"
	"strings"
)

// scrambled is a fixed number from 0 to 9,972 that looks random for each answer.
const scrambled = "((person * 7919 + item * 104729) * (person + item * 31) % 1000003 % 9973)"

func shapes() {
	var wide, sums []string
	for item := range form.items {
		wide = append(wide, fmt.Sprintf("max(score) FILTER (WHERE item = %d) AS \"%[1]d\"", item+1))
		sums = append(sums, fmt.Sprintf("sum(\"%d\")", item+1))
	}
	from := func(w workload, name, query string) func() string {
		return func() string { return w.derived(name, query) }
	}
	// Each person gets the items nearest to their ability, as an adaptive test would give them.
	adaptive := fmt.Sprintf(`SELECT person, item, score
		FROM psyql_simulate((SELECT json FROM w.psyql_models WHERE name = 'truth'), 'persons=%d')
		JOIN w.bank USING (item)
		WHERE abs(b - truth - (person * 37 %% 101 - 50) / 50.0) < 0.15`, practice.persons)
	thin := workload{name: "thin", model: "2pl", persons: 20_000, items: 50_000, answers: 50}
	long := workload{name: "long", model: "2pl", persons: 1000, items: 2000}
	jobs := []struct {
		name          string
		database      func() string
		options, scan string
	}{
		{name: "tidy form", database: form.database},
		{
			name:     "text ids",
			database: from(form, "text", "SELECT 'student-' || person AS person, 'Q' || item AS item, score FROM tidy"),
		},
		{
			name: "UUIDs",
			database: from(form, "uuid", "SELECT printf('%08x-1c2d-4e3f-8a9b-%012x', "+
				"person * 2654435761 % 4294967296, person) AS person, printf('%08x-5a6b-4c7d-9e8f-%012x', "+
				"item * 40503, item) AS item, score FROM tidy"),
		},
		{
			name: "every column text",
			database: from(form, "strings", "SELECT CAST(person AS TEXT) AS person, CAST(item AS TEXT) AS item, "+
				"printf('%.2f', score) AS score FROM tidy"),
		},
		{name: "rows in item order", database: from(form, "by-item", "SELECT * FROM tidy ORDER BY item, person")},
		{name: "rows in random order", database: from(form, "shuffled", "SELECT * FROM tidy ORDER BY "+scrambled)},
		{
			name: "text ids in random order",
			database: from(form, "shuffled-text", "SELECT 'student-' || person AS person, 'Q' || item AS item, "+
				"score FROM tidy ORDER BY (tidy.person * 7919 + tidy.item * 104729) * (tidy.person + tidy.item * "+
				"31) % 1000003"),
		},
		{
			name: "wide layout", database: from(form, "wide",
				"SELECT person, "+strings.Join(wide, ", ")+" FROM tidy GROUP BY person"),
			options: ", 'layout=wide'", scan: "SELECT sum(person), " + strings.Join(sums, ", ") + " FROM responses",
		},
		{name: "5% of cells missing", database: from(form, "holes", "SELECT * FROM tidy WHERE "+scrambled+" >= 499")},
		{
			name:     "20 booklets of 15 items",
			database: from(form, "booklets", "SELECT * FROM tidy WHERE ((item - 1) / 3 + person) % 20 < 5"),
		},
		{name: "sparse log", database: practice.database},
		{name: "adaptive log", database: from(practice, "adaptive", adaptive)},
		{name: "50,000 items of 20 answers", database: thin.database},
		{name: "2,000 answers a person", database: long.database},
	}
	header("2PL", "fit, ms", "fit, scans", "against the tidy form", "MiB", "with standard errors", "`irt_eap`, scans")
	for _, job := range jobs {
		if !wanted(job.name) {
			continue
		}
		h := host(shell)
		database := job.database()
		fit := func(options string) func() timing {
			return h.job(database, counted("irt_fit('responses'"+job.options+options+")", "a se_a"))
		}
		yardstick := h.job(database, cmp.Or(job.scan, scan))
		scored := "irt_eap('responses', 'fitted'" + job.options + ")"
		shell(database, "INSERT INTO psyql_models(name, json) SELECT 'fitted', irt_fit('responses'"+job.options+
			") WHERE NOT EXISTS (SELECT 1 FROM psyql_models WHERE name = 'fitted')")
		t, scans := against(fit(", 'se=off'"), yardstick)
		_, tidy := against(fit(", 'se=off'"), h.job(form.database(), counted("irt_fit('responses')", "a")))
		_, errors := against(fit(""), fit(", 'se=off'"))
		_, scoring := against(h.job(database, counted(scored, "theta")), yardstick)
		row(job.name, figure(1000*t.seconds), figure(scans), figure(tidy)+"×", figure(t.mebibytes),
			figure(errors)+"×", figure(scoring))
	}
}
