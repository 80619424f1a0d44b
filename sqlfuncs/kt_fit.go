package sqlfuncs

import (
	"fmt"
	"strconv"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

// ktExampleLog puts the example data in an order, which they lack.
const ktExampleLog = "'SELECT *, substr(item, 2) + 0 AS step FROM ecpe WHERE person <= 300'"

// ktExampleFit is a tracing model for the functions' examples.
const ktExampleFit = "kt_fit(" + ktExampleLog + ", 'ecpe_q', 'order=step')"

var (
	ktToleranceHandle = option.NewNumber("tol", strconv.FormatFloat(kt.DefaultTolerance, 'g', -1, 64),
		"Stop when every effect is this near its final value, in logits.", 1e-6, 1)
	ktMaxPassesHandle = option.NewWhole("max_iter", strconv.Itoa(kt.DefaultMaxIterations),
		"The most passes through the log; a fit that needs more is flagged not_converged.", 1, 1e9)
	ktHierarchyHandle = prerequisitesHandle.Explained(
		"Prerequisites, as a table of (attribute, requires). The model keeps them for psyql_next.")

	ktAddHandle    = option.NewText("add", "QMATRIX", "New items with their skills, from which they are predicted.")
	ktRetireHandle = option.NewText("retire", "ITEMS", "Items that still score old answers but are never offered.")
	ktDropHandle   = option.NewText("drop", "ITEMS", "Items to take out. One that add= also has starts afresh.")

	ktModelArgument = function.Argument{Name: "model", Help: "The JSON of kt_fit, or its name in psyql_models."}
)

func ktFit() *function.Function {
	skills := function.Argument{
		Name:     "qmatrix",
		Help:     "The skills that each item needs: a wide or long table, view or query, or a model; NULL for none.",
		Nullable: true,
	}
	return modelFunction(function.Function{
		Name: "kt_fit",
		Help: "Fits a model of learning over time to a practice log, in the order of order=. " +
			"Every attempt counts, and items that nobody answered are predicted from their skills.",
		Example:   "SELECT item, attributes, n, round(b, 1) AS b FROM " + ktExampleFit + " LIMIT 3",
		Arguments: []function.Argument{responsesArgument, skills},
		Options: readingOptions(
			ktHierarchyHandle.Spec, ktToleranceHandle.Spec, ktMaxPassesHandle.Spec, errorsHandle.Spec),
	}, fitTracing, ktRows, ktItemColumns()...)
}

func fitTracing(c *function.Call) (_ *kt.Model, err error) {
	var q *cdm.QMatrix
	if c.Arguments[1] != "" {
		q, err = qmatrixOf(c, c.Arguments[1])
		if err != nil {
			return nil, err
		}
	}
	options := kt.Options{
		Control: model.Control{
			Tolerance:     ktToleranceHandle.Get(c.Options),
			MaxIterations: ktMaxPassesHandle.Get(c.Options),
		},
		SkipErrors: !errorsHandle.Get(c.Options) || !c.Needs(standardErrors),
	}
	if ktHierarchyHandle.Given(c.Options) {
		options.Hierarchy, err = bank.Hierarchy(c.Conn, ktHierarchyHandle.Get(c.Options))
		if err != nil {
			return nil, fmt.Errorf("hierarchy=: %w", err)
		}
	}
	return withReading(c, reader.Request{Sequence: true}, func(r *reader.Responses) (*kt.Model, error) {
		m, err := kt.Fit(c.Job, r.Data, q, options)
		return recorded(c, m, err)
	})
}

func ktRows(m *kt.Model) (function.Rows[*kt.Item], error) { return function.List(m.Items), nil }

func ktItemColumns() []function.Field[*kt.Item] {
	type row = *kt.Item
	count := func(r row) host.Value {
		if r.N < 0 {
			return host.Null
		}
		return host.Int(r.N)
	}
	return []function.Field[row]{
		itemColumn(func(r row) response.ID { return r.ID }),
		arrayColumn("attributes", "The skills that it needs, as a JSON array.",
			func(r row) []string { return append([]string{}, r.Attributes...) }),
		function.NewField("n", function.Integer, "The number of answers.", count),
		realColumn("b", "The difficulty: minus the log-odds that an average learner gets it right at the first try.",
			func(r row) model.Number { return r.B }),
		realColumn("se_b", "The standard error of b.", func(r row) model.Number { return r.SEB }).Needs(standardErrors),
		flagsColumn(func(r row) response.Flags { return r.Flags }),
		realColumn("a", "The slope on the learner's ability; 1 is typical.", func(r row) float64 { return r.A }),
	}
}

func ktBank() *function.Function {
	return modelFunction(function.Function{
		Name: "kt_bank",
		Help: "Gives a tracing model's rows as kt_fit would, or its JSON, with items added, retired or dropped.",
		Example: "SELECT item, attributes, n, flags FROM kt_bank(" + ktExampleFit +
			", 'add=SELECT ''new'' AS item, ''lexical'' AS attribute') WHERE item = 'new'",
		Arguments: []function.Argument{ktModelArgument},
		Options:   []option.Spec{ktAddHandle.Spec, ktRetireHandle.Spec, ktDropHandle.Spec},
	}, editTracing, ktRows, ktItemColumns()...)
}

func editTracing(c *function.Call) (*kt.Model, error) {
	m, err := modelOf[*kt.Model](c, c.Arguments[0])
	if err != nil {
		return nil, err
	}
	byList := func(edit func(*kt.Model, []response.ID) (*kt.Model, error)) func(string) (*kt.Model, error) {
		return func(argument string) (*kt.Model, error) {
			ids, err := bank.Items(c.Conn, argument)
			if err != nil {
				return nil, err
			}
			return edit(m, ids)
		}
	}
	add := func(argument string) (*kt.Model, error) {
		q, err := bank.QMatrix(c.Conn, argument)
		if err != nil {
			return nil, err
		}
		return m.WithItems(q)
	}
	for _, edit := range []struct {
		handle option.Handle[string]
		apply  func(argument string) (*kt.Model, error)
	}{
		{ktDropHandle, byList((*kt.Model).Without)},
		{ktAddHandle, add},
		{ktRetireHandle, byList((*kt.Model).WithRetired)},
	} {
		if !edit.handle.Given(c.Options) {
			continue
		}
		m, err = edit.apply(edit.handle.Get(c.Options))
		if err != nil {
			return nil, fmt.Errorf("%s=: %w", edit.handle.Key, err)
		}
	}
	return m, nil
}

func ktSkills() *function.Function {
	return &function.Function{
		Name:      "kt_skills",
		Help:      "Says how hard each skill is, and how fast it is learnt and forgotten.",
		Example:   "SELECT attribute, n, flags FROM kt_skills(" + ktExampleFit + ")",
		Arguments: []function.Argument{ktModelArgument},
		Table: function.NewTable(func(c *function.Call) (function.Rows[*kt.Skill], error) {
			return withModel(c, func(m *kt.Model) (function.Rows[*kt.Skill], error) {
				return function.List(m.Skills), nil
			})
		}, ktSkillColumns()...),
	}
}

func ktSkillColumns() []function.Field[*kt.Skill] {
	type row = *kt.Skill
	return []function.Field[row]{
		function.NewField("attribute", function.Text, "The skill; NULL for the items that have none.",
			func(r row) host.Value { return skillName(r.Name) }).Key(function.Outer),
		intColumn("n", "The number of answers that needed it.", func(r row) int { return r.N }),
		realColumn("difficulty", "The mean b of its items.", func(r row) float64 { return r.Difficulty }),
		realColumn("gain", "The rise in log-odds is gain × ln(1 + earlier tries at the skill).",
			func(r row) float64 { return r.Gain }),
		flagsColumn(func(r row) response.Flags { return r.Flags }),
		realColumn("forgetting", "The fall in log-odds after a break is forgetting × ln(1 + days/forgetting_days), "+
			"with forgetting_days in the model's JSON. It is 0 without times.",
			func(r row) float64 { return r.Forgetting }),
	}
}

// skillName is NULL for the empty name.
func skillName(name string) host.Value {
	if name == "" {
		return host.Null
	}
	return host.Text(name)
}
