package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// design is a kind of data that is drawn here, since its model cannot be typed in as a plain table.
type design struct {
	name, size string
	// fit is the default call, and scores counts the persons' estimates under the stored model 'fitted'.
	fit, scores string
	draw        func(random *rand.Rand, rows *tables)
}

// tables gathers the SQL values of the responses and the Q-matrix.
type tables struct{ responses, qmatrix []string }

func (t *tables) answer(person, item, score, rater int) {
	t.responses = append(t.responses, fmt.Sprintf("(%d,%d,%d,%d)", person+1, item+1, score, rater+1))
}

func (t *tables) link(item, attribute int) {
	t.qmatrix = append(t.qmatrix, fmt.Sprintf("(%d,'A%d')", item+1, attribute+1))
}

var (
	subscales = design{
		name: "5 dimensions", size: "10000 × 50", draw: drawSubscales,
		fit:    "irt_fit('responses', 'dimensions=qmatrix')",
		scores: counted("irt_eap('responses', 'fitted')", "theta se"),
	}
	designs = []design{
		subscales,
		{
			name: "2,000 raters", size: "30000 × 8 × 4 raters", draw: drawRatings,
			fit:    "irt_fit('responses', 'model=pcm', 'rater=rater')",
			scores: counted("irt_eap('responses', 'fitted')", "theta se"),
		},
		{
			name: "DINA, 80 attributes", size: "10000 × 2000, log",
			draw:   func(random *rand.Rand, rows *tables) { drawPractice(random, rows, 80, false) },
			fit:    "dina_fit('responses', 'qmatrix')",
			scores: counted("cdm_mastery('responses', 'fitted')", "p"),
		},
		{
			name: "tracing, 40 skills", size: "10000 × 2000, log",
			draw:   func(random *rand.Rand, rows *tables) { drawPractice(random, rows, 40, true) },
			fit:    "kt_fit('responses', 'qmatrix', 'order=rowid')",
			scores: counted("kt_mastery('responses', 'fitted')", "p"),
		},
	}
)

// database holds the responses, the qmatrix and the stored model 'fitted'.
func (d design) database() string {
	return made(strings.NewReplacer(" ", "-", ",", "").Replace(d.name), func() string {
		var rows tables
		d.draw(rand.New(rand.NewPCG(1, 2)), &rows)
		columns := "person, item, score"
		if rows.qmatrix == nil {
			columns += ", rater"
		}
		return "CREATE TEMP TABLE drawn(person, item, score, rater); CREATE TABLE qmatrix(item, attribute);\n" +
			insert("drawn", rows.responses) + insert("qmatrix", rows.qmatrix) +
			"CREATE TABLE responses AS SELECT " + columns + " FROM drawn;\n" +
			"SELECT psyql_init(); INSERT INTO psyql_models(name, json) VALUES ('fitted', " + d.fit + ");"
	})
}

func insert(table string, rows []string) string {
	var sql strings.Builder
	for some := range slices.Chunk(rows, 10_000) {
		fmt.Fprintf(&sql, "INSERT INTO %s VALUES %s;\n", table, strings.Join(some, ","))
	}
	return sql.String()
}

func normals(random *rand.Rand, n int, sd float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = sd * random.NormFloat64()
	}
	return values
}

// right draws a score of 0 or 1.
func right(random *rand.Rand, logit float64) int {
	if random.Float64()*(1+math.Exp(-logit)) < 1 {
		return 1
	}
	return 0
}

// drawSubscales gives 2PL items on five dimensions that correlate 0.5.
func drawSubscales(random *rand.Rand, rows *tables) {
	const persons, items, dimensions = 10_000, 50, 5
	logSlopes := normals(random, items, 0.3)
	difficulties := normals(random, items, 1)
	for item := range items {
		rows.link(item, item%dimensions)
	}
	for person := range persons {
		general := random.NormFloat64()
		specific := normals(random, dimensions, 1)
		for item, b := range difficulties {
			theta := (general + specific[item%dimensions]) / math.Sqrt2
			rows.answer(person, item, right(random, math.Exp(0.1+logSlopes[item])*(theta-b)), 0)
		}
	}
}

// drawRatings has four raters score every criterion. A sum of three Rasch scores follows the partial credit model.
func drawRatings(random *rand.Rand, rows *tables) {
	const persons, criteria, raters, ratersEach = 30_000, 8, 2000, 4
	difficulties := normals(random, criteria, 0.8)
	severities := normals(random, raters, 0.5)
	for person := range persons {
		theta := random.NormFloat64()
		for _, rater := range random.Perm(raters)[:ratersEach] {
			for item, b := range difficulties {
				logit := theta - b - severities[rater]
				rows.answer(person, item, right(random, logit)+right(random, logit)+right(random, logit), rater)
			}
		}
	}
}

// drawPractice gives each person 100 items, of which every fourth needs two skills. Unless persons learn, they
// have a skill or lack it.
func drawPractice(random *rand.Rand, rows *tables, skills int, learning bool) {
	const persons, items, answers = 10_000, 2000, 100
	difficulties := normals(random, items, 1)
	needs := make([][]int, items)
	for item := range needs {
		needs[item] = random.Perm(skills)[:1+item%4/3]
		for _, skill := range needs[item] {
			rows.link(item, skill)
		}
	}
	for person := range persons {
		general := random.NormFloat64()
		levels := normals(random, skills, 1)
		tries := make([]float64, skills)
		for _, item := range random.Perm(items)[:answers] {
			weakest := math.Inf(1)
			practice := 0.0
			for _, skill := range needs[item] {
				weakest = min(weakest, general+levels[skill])
				practice += math.Log1p(tries[skill]) / float64(len(needs[item]))
				tries[skill]++
			}
			logit := math.Copysign(1.6, weakest)
			if learning {
				logit = weakest - difficulties[item] + 0.4*practice
			}
			rows.answer(person, item, right(random, logit), 0)
		}
	}
}
