package main

import (
	"cmp"
	"strings"
)

// counted reads every column of a table function without printing its rows.
func counted(call, columns string) string {
	return "SELECT count(" + strings.ReplaceAll(columns, " ", "), count(") + ") FROM " + call
}

func functions() {
	const withBank = " FROM responses JOIN items USING (item) GROUP BY person)"
	const halves = "'SELECT *, person % 2 AS half FROM responses'"
	bank := "CREATE TEMP TABLE items(item INTEGER PRIMARY KEY, a, b); INSERT INTO items SELECT item, a, b FROM bank; "
	jobs := []struct {
		name, query string
		diagnosis   bool
		yardstick   string
	}{
		{name: "`irt_fit`", query: counted("irt_fit('responses')", "a se_a")},
		{name: "`irt_eap`", query: counted("irt_eap('responses', 'truth')", "person theta se n total flags")},
		{name: "`irt_score`, WLE", query: counted("irt_score('responses', 'truth', 'method=wle')", "person theta se")},
		{name: "`psyql_next`", query: counted("psyql_next('responses', 'truth')", "person item value")},
		{
			name:  "`psyql_next`, practice",
			query: counted("psyql_next('responses', 'truth', 'goal=practice')", "person item value"),
		},
		{name: "`psyql_evaluate`", query: counted("psyql_evaluate('responses', 'truth', 'hide=0.1')", "auc")},
		{name: "`irt_accuracy`", query: counted("irt_accuracy('responses', 'truth', 'cuts=0')", "accuracy")},
		{name: "`irt_regress`", query: counted("irt_regress("+halves+", 'truth', 'covariates=half')", "se")},
		{name: "`irt_plausible`", query: counted("irt_plausible('responses', 'truth')", "person theta")},
		{name: "`psyql_person_fit`", query: counted("psyql_person_fit('responses', 'truth')", "lz p_value")},
		{name: "`psyql_pairs`", query: counted("psyql_pairs('responses', 'truth')", "q3")},
		{name: "`psyql_item_fit`", query: counted("psyql_item_fit('responses', 'truth')", "rmsd infit s_x2")},
		{name: "`psyql_model_fit`", query: counted("psyql_model_fit('responses', 'truth')", "loglik srmsr max_q3")},
		{name: "`psyql_report`", query: "SELECT length(psyql_report('responses', 'truth'))"},
		{name: "`ctt_items`", query: counted("ctt_items('responses')", "mean r_rest alpha_without")},
		{name: "`ctt_test`", query: counted("ctt_test('responses')", "alpha")},
		{
			name:  "`ctt_options`",
			query: counted("ctt_options('responses', 'key=SELECT item, 1 AS key FROM bank')", "share r_rest"),
		},
		{name: "`dif_mh`", query: counted("dif_mh("+halves+", 'group=half', 'focal=1')", "chi2")},
		{name: "`dif_logistic`", query: counted("dif_logistic("+halves+", 'group=half', 'focal=1')", "chi2")},
		{
			name: "`psyql_simulate`",
			query: counted("psyql_simulate('truth', 'persons=' || (SELECT person FROM responses "+
				"ORDER BY rowid DESC LIMIT 1), 'test_length=' || (SELECT count(*) FROM (SELECT person "+
				"FROM responses LIMIT 100) WHERE person = 1))", "person item score"),
		},
		{
			name: "`irt_link`, `irt_curves`, `irt_score_table` and `irt_equate`",
			query: counted("irt_curves(irt_link('bank', 'truth'))", "info") +
				" WHERE (" + counted("irt_score_table('truth')", "theta") + ") AND (" +
				counted("irt_equate('truth', 'from=SELECT item FROM bank WHERE item % 2', "+
					"'to=SELECT item FROM bank WHERE item % 2 = 0')", "equated") + ")",
		},
		{name: "`dina_fit`", query: counted("dina_fit('responses', 'qmatrix')", "guess se_guess"), diagnosis: true},
		{name: "`gdina_fit`", query: counted("gdina_fit('responses', 'qmatrix')", "p se"), diagnosis: true},
		{
			name:      "`cdm_mastery`",
			query:     counted("cdm_mastery('responses', 'truth')", "person attribute p mastered"),
			diagnosis: true,
		},
		{
			name:      "`cdm_classify`",
			query:     counted("cdm_classify('responses', 'truth')", "person attributes p"),
			diagnosis: true,
		},
		{name: "`cdm_accuracy`", query: counted("cdm_accuracy('responses', 'truth')", "accuracy"), diagnosis: true},
		{name: "`cdm_validate`", query: counted("cdm_validate('responses', 'truth')", "suggested"), diagnosis: true},
		{
			name:      "`gdina_calibrate` on a tenth of the items",
			query:     counted("gdina_calibrate('responses', 'SELECT * FROM bank WHERE item % 10')", "p se q_prob"),
			diagnosis: true,
		},
		{
			name:      "`irt_prob` on each response, against arithmetic",
			query:     "SELECT sum(irt_prob(score, 1.2, item / 100.0)) FROM responses",
			yardstick: "SELECT sum(1.2 * (score - item / 100.0)) FROM responses",
		},
		{
			name:      "aggregate `irt_eap`, against `sum()`",
			query:     bank + counted("(SELECT irt_eap(score, a, b) AS x"+withBank, "x"),
			yardstick: bank + counted("(SELECT sum(score * a * b) AS x"+withBank, "x"),
		},
		{
			name: "`psyql_predict` joined to the responses, against a join to a table",
			query: counted("responses LEFT JOIN psyql_predict('responses', 'truth') USING (person, item)",
				"expected"),
			yardstick: bank + counted("responses LEFT JOIN items USING (item)", "a"),
		},
	}
	header("scans: "+hostNames(), "class, "+class.size(), "form, "+form.size(), "log, "+practice.size())
	for _, job := range jobs {
		if !wanted(job.name) {
			continue
		}
		cells := []string{job.name}
		for _, w := range []workload{class, form, practice} {
			if job.diagnosis {
				w.name += "-k5"
				w.model = "dina"
				w.attributes = 5
			}
			cells = append(cells, inEachHost(w.database(), job.query, cmp.Or(job.yardstick, scan)))
		}
		row(cells...)
	}
}
