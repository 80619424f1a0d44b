package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var (
	simulatedPersonsHandle = option.NewWhole("persons", "1000", "The number of persons.", 1, 2e9)
	testLengthHandle       = option.NewWhole("test_length", "",
		"How many items, drawn at random, each answers; by default all.", 1, response.MaxItems)
)

// simulation is what the rows of psyql_simulate share.
type simulation struct {
	*assess.Simulator
	model   model.Model
	catalog *model.Catalog
	writer  *response.Writer
	// codes holds what stands for each score of the items that have come up.
	codes [][]response.ID
}

// simulatedRow is a person's i-th answer.
type simulatedRow struct {
	*simulation
	person, i int
}

func (r simulatedRow) item() int { return r.Person(r.person).Items[r.i] }

// score is written as in the model's own data, so that the model reads it back.
func (r simulatedRow) score() host.Value {
	item := r.item()
	if nominal, ok := r.model.(model.Nominal); ok && r.codes[item] == nil {
		r.codes[item] = nominal.RawAnswers(item)
	}
	if r.codes[item] == nil {
		r.codes[item] = r.writer.Codes(r.catalog.IDs[item], r.catalog.Categories[item])
	}
	return r.codes[item][r.Person(r.person).Scores[r.i]]
}

func (r simulatedRow) truth() host.Value {
	switch truth := r.Person(r.person).Truth.(type) {
	case float64:
		return host.Real(truth)
	case map[string]float64:
		object, _ := host.JSON(truth) // finite numbers always have a JSON form
		return object
	case []string:
		return host.Array(truth)
	}
	return host.Null
}

func psyqlSimulate() *function.Function {
	own := []option.Spec{simulatedPersonsHandle.Spec, testLengthHandle.Spec, seedHandle.Spec, uniformOption}
	return &function.Function{
		Name: "psyql_simulate",
		Help: "Makes up persons from a model's population, and their answers. The rows stream.",
		Example: "SELECT item, count(*) AS n, round(avg(score), 1) AS mean " +
			"FROM psyql_simulate(irt_fit('lsat'), 'persons=5000') GROUP BY item",
		Arguments: []function.Argument{modelArgument},
		Options:   slices.Concat(own, normalOptions),
		Table: function.NewTable(simulateAll,
			intColumn("person", "The person's number, from 1.",
				func(r simulatedRow) int { return r.person + 1 }).Key(function.Outer),
			itemColumn(func(r simulatedRow) response.ID { return r.catalog.IDs[r.item()] }).Key(function.NoAxis),
			function.NewField("score", function.Integer,
				"The score, in the codes of the data that the model was fitted to.", simulatedRow.score),
			function.NewField("truth", function.ID,
				"The person's ability; or in JSON their ability on each dimension, or the attributes mastered.",
				simulatedRow.truth),
			intColumn("step", "The answer's place among the person's, from 1.",
				func(r simulatedRow) int { return r.i + 1 }),
		),
	}
}

func simulateAll(c *function.Call) (function.Rows[simulatedRow], error) {
	return withModel(c, func(m model.Model) (rows function.Rows[simulatedRow], _ error) {
		simulator, err := assess.NewSimulator(m, testLengthHandle.Get(c.Options), seed(c))
		if err != nil {
			return rows, err
		}
		shared := &simulation{
			Simulator: simulator,
			model:     m,
			catalog:   m.Catalog(),
			writer:    m.Head().Reading.Writer(),
			codes:     make([][]response.ID, len(m.Catalog().IDs)),
		}
		return function.Rows[simulatedRow]{
			Outer: simulatedPersonsHandle.Get(c.Options),
			Inner: simulator.Length,
			At:    func(person, i int) simulatedRow { return simulatedRow{shared, person, i} },
		}, nil
	})
}
