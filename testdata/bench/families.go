package main

// families times the models that do not list one ability or every profile, with default options.
func families() {
	header("scans: "+hostNames(), "persons × items", "fit, seconds", "fit", "scores", "`psyql_next`", "`psyql_report`")
	for _, d := range designs {
		if !wanted(d.name) {
			continue
		}
		database := d.database()
		fit := "SELECT length(" + d.fit + ")"
		t, _ := host(shell).scans(database, fit)
		cells := []string{d.name, d.size, figure(t.seconds)}
		for _, query := range []string{
			fit,
			d.scores,
			counted("psyql_next('responses', 'fitted')", "item value"),
			"SELECT length(psyql_report('responses', 'fitted'))",
		} {
			cells = append(cells, inEachHost(database, query, scan))
		}
		row(cells...)
	}
}
