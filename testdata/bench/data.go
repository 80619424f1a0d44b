package main

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// workload is a simulated test and the model that fits it.
type workload struct {
	name, model    string
	persons, items int
	answers        int // of each person; 0 is every item
	attributes     int // for a diagnosis model
}

var (
	class    = workload{name: "class", model: "2pl", persons: 30, items: 20}
	form     = workload{name: "2pl-form", model: "2pl", persons: 100_000, items: 60}
	practice = workload{name: "2pl-log", model: "2pl", persons: 12_000, items: 1000, answers: 83}

	workloads = []workload{
		{name: "2pl-small", model: "2pl", persons: 1000, items: 40},
		practice,
		form,
		{name: "3pl-form", model: "3pl", persons: 20_000, items: 50},
		{name: "grm-form", model: "grm", persons: 20_000, items: 30},
		{name: "gpcm-form", model: "gpcm", persons: 20_000, items: 30},
		{name: "dina-k5", model: "dina", persons: 100_000, items: 30, attributes: 5},
		{name: "dina-k10", model: "dina", persons: 10_000, items: 50, attributes: 10},
		{name: "gdina-k8", model: "gdina", persons: 20_000, items: 40, attributes: 8},
	}
)

// fit returns the call that fits the workload's model.
func (w workload) fit(options ...string) string {
	arguments := strings.Join(append([]string{"model=" + w.model}, options...), "', '")
	if w.attributes == 0 {
		return "irt_fit('responses', '" + arguments + "')"
	}
	return w.model + "_fit('responses', 'qmatrix', '" + arguments + "')"
}

// made returns the path of a database, which a script makes unless it is there.
func made(name string, script func() string) string {
	path := filepath.Join(*folder, name+".db")
	if _, err := os.Stat(path); err != nil {
		check(os.RemoveAll(path + ".part"))
		check(os.WriteFile(path+".sql", []byte("PRAGMA journal_mode=OFF;\n"+script()), 0o644))
		shell(path+".part", ".read '"+path+".sql'")
		check(os.Rename(path+".part", path))
	}
	return path
}

// database holds responses, the stored model 'truth' that they came from, and a qmatrix if there is one.
func (w workload) database() string {
	return made(w.name, func() string {
		random := rand.New(rand.NewPCG(1, uint64(w.items)))
		bank := w.irtBank
		if w.attributes > 0 {
			bank = w.diagnosisBank
		}
		return "SELECT psyql_init();\n" + bank(random) + fmt.Sprintf(
			"CREATE TABLE responses AS SELECT person, item, score FROM psyql_simulate('truth', 'persons=%d', "+
				"'test_length=%d');", w.persons, cmp.Or(w.answers, w.items))
	})
}

func (w workload) irtBank(random *rand.Rand) string {
	rows := make([]string, w.items)
	for i := range rows {
		b := random.NormFloat64()
		c := 0.0
		steps := "NULL"
		switch w.model {
		case "3pl":
			c = 0.2
		case "grm", "gpcm":
			b /= 2
			steps = fmt.Sprintf("'[%f, %f, %f, %f]'", b-1.5, b-0.5, b+0.5, b+1.5)
		}
		a := math.Exp(0.1 + 0.3*random.NormFloat64())
		rows[i] = fmt.Sprintf("(%d, '%s', %f, %f, %f, %s)", i+1, w.model, a, b, c, steps)
	}
	return "CREATE TABLE bank(item, model, a, b, c, steps); INSERT INTO bank VALUES " + strings.Join(rows, ",") +
		";\nINSERT INTO psyql_models(name, json) VALUES ('truth', irt_bank('bank'));\n"
}

// diagnosisBank gives each attribute an item of its own, or two where there is
// room, and the other items two or three. The attributes are correlated.
func (w workload) diagnosisBank(random *rand.Rand) string {
	var rows, shares []string
	for i := range w.items {
		needs := []int{i % w.attributes}
		if i >= w.attributes*min(2, w.items/(2*w.attributes)+1) {
			needs = random.Perm(w.attributes)[:2+random.IntN(2)]
		}
		names := make([]string, len(needs))
		low := 0.05 + 0.25*random.Float64()
		high := 0.7 + 0.25*random.Float64()
		for k, attribute := range needs {
			names[k] = fmt.Sprintf(`"A%d"`, attribute+1)
		}
		for pattern := range uint(1) << len(needs) {
			share := float64(bits.OnesCount(pattern)) / float64(len(needs))
			if w.model == "dina" {
				share = math.Floor(share)
			}
			rows = append(rows, fmt.Sprintf("(%d, '[%s]', '%0*b', %f)", i+1, strings.Join(names, ","), len(needs),
				pattern, low+(high-low)*share*math.Sqrt(share)))
		}
	}
	// A beta-binomial(1.5, 1.5) number of attributes.
	beta := func(a, b float64) float64 { return math.Gamma(a) * math.Gamma(b) / math.Gamma(a+b) }
	for profile := range uint(1) << w.attributes {
		k := float64(bits.OnesCount(profile))
		shares = append(shares, fmt.Sprint(beta(k+1.5, float64(w.attributes)-k+1.5)/beta(1.5, 1.5)))
	}
	return fmt.Sprintf(`CREATE TABLE bank(item, attributes, pattern, p);
INSERT INTO bank VALUES %s;
CREATE TABLE qmatrix AS SELECT DISTINCT item, value AS attribute FROM bank, json_each(attributes);
INSERT INTO psyql_models(name, json) VALUES ('truth',
  json_set(cdm_bank('bank', 'classes=uniform'), '$.population.blocks[0].proportions', json('[%s]')));
`, strings.Join(rows, ","), strings.Join(shares, ","))
}

// derived makes a database whose responses are a query on a workload's, which it calls tidy.
func (w workload) derived(name, query string) string {
	return made(name, func() string {
		return fmt.Sprintf(`ATTACH '%s' AS w; CREATE TEMP VIEW tidy AS SELECT * FROM w.responses;
CREATE TABLE main.responses AS %s;
SELECT psyql_init();
INSERT INTO main.psyql_models(name, json) SELECT name, json FROM w.psyql_models WHERE name = 'truth';`,
			w.database(), query)
	})
}
