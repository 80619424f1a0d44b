package sqlfuncs

import (
	"cmp"
	"fmt"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// The options that choose a diagnosis model's population.
var (
	classesHandle = option.NewChoice("classes",
		"Diagnosis: the population, which a table of items lacks: uniform, "+
			"or estimated from the responses with the items fixed, in any of the ways of dina_fit.",
		cdm.Uniform, cdm.Estimated, cdm.Blocks, cdm.AutoClasses, cdm.HigherOrder, cdm.Independent).Optional()
	classesOption = classesHandle.Spec
	// uniformOption is classes= for the functions that have no responses.
	uniformOption = option.NewChoice("classes", "Diagnosis: use a uniform population, which a table of items needs.",
		cdm.Uniform).Optional().Spec
	routeHandle = option.NewChoice("route",
		"For a higher-order population: list every profile, or use belief propagation, whichever the fit did.",
		cdm.Exact, cdm.Propagation).Optional()
)

// usesOwnGroup reports whether a call takes each person to come from their own group of a diagnosis model.
func usesOwnGroup(c *function.Call, m *cdm.Model) bool {
	return m.Population.Groups != nil && c.Options.Declares(personGroupHandle.Key) &&
		!usesNorm(c) && !classesHandle.Given(c.Options)
}

// chooseDiagnosisGroups has the reader take each person's group where that chooses their prior.
func chooseDiagnosisGroups(c *function.Call, m *cdm.Model) error {
	if m.Population.Groups == nil || classesHandle.Given(c.Options) {
		return c.Options.Refuse("where the model has one population", personGroupHandle.Key)
	}
	if usesOwnGroup(c, m) {
		c.Options = personGroupHandle.Or(c.Options, cmp.Or(m.Options[personGroupHandle.Key], "group"))
	}
	return nil
}

// diagnosisPopulated gives a model the population that the call asks for. Data may be nil.
func diagnosisPopulated(c *function.Call, m *cdm.Model, data *response.Data) (_ *cdm.Model, err error) {
	if err := c.Options.Refuse("to a diagnosis model", popMeanHandle.Key, popSDHandle.Key); err != nil {
		return nil, err
	}
	if classesHandle.Given(c.Options) {
		m, err = m.WithClasses(c.Job, classesHandle.Get(c.Options), data)
	}
	if err == nil && routeHandle.Given(c.Options) {
		m, err = m.WithRoute(routeHandle.Get(c.Options))
	}
	if err == nil && usesOwnGroup(c, m) {
		m = m.ByGroup()
	}
	return m, err
}

const pooledGroupHelp = "With groups, the group; NULL for all of them pooled."

type classRow struct {
	*cdm.Block
	number, profile int
	group           response.ID
}

func cdmClasses() *function.Function {
	return &function.Function{
		Name: "cdm_classes",
		Help: "Gives the share of the population that has each profile.",
		Example: "SELECT attributes, proportion FROM cdm_classes(gdina_fit('ecpe', 'ecpe_q')) " +
			"ORDER BY proportion DESC LIMIT 4",
		Arguments: []function.Argument{modelArgument},
		Options:   []option.Spec{uniformOption},
		Table: function.NewTable(func(c *function.Call) (function.Rows[*classRow], error) {
			return withModel(c, classRows)
		},
			arrayColumn("attributes", "The attributes mastered, as a JSON array.",
				func(r *classRow) []string { return r.Names(r.profile) }).Key(function.Outer),
			realColumn("proportion", "The profile's share; a hierarchy's impossible profiles have no row.",
				func(r *classRow) float64 { return r.Proportions[r.profile] }),
			intColumn("block", "Which block of classes=blocks the profile is of; otherwise 1.",
				func(r *classRow) int { return r.number }),
			function.NewField("group", function.ID, pooledGroupHelp, func(r *classRow) host.Value { return r.group }),
		),
	}
}

func classRows(m *cdm.Model) (none function.Rows[*classRow], _ error) {
	if !m.Population.Stated() {
		return none, cdm.ErrNoPopulation
	}
	if k := len(m.Population.Attributes); m.Population.Blocks == nil && k > cdm.MaxAttributes {
		return none, fmt.Errorf("the model has %d attributes and the limit for a row per profile is %d; "+
			"cdm_attributes gives each attribute's prevalence", k, cdm.MaxAttributes)
	}
	m, err := m.WithRoute(cdm.Exact)
	if err != nil {
		return none, err
	}
	var rows []classRow
	add := func(group response.ID, blocks []cdm.Block) {
		for b, block := range blocks {
			for profile, share := range block.Proportions {
				if share > 0 {
					rows = append(rows, classRow{Block: &blocks[b], number: b + 1, profile: profile, group: group})
				}
			}
		}
	}
	add(host.Null, m.Population.Blocks)
	for _, group := range m.Population.Groups {
		add(group.ID, group.Blocks)
	}
	return function.List(rows), nil
}

type attributeRow struct {
	cdm.Attribute
	group response.ID
}

func cdmAttributes() *function.Function {
	orUnknown := func(n *model.Number) model.Number { return *cmp.Or(n, &model.Unknown) }
	return &function.Function{
		Name:      "cdm_attributes",
		Help:      "Gives the share of the population, and of each group, that has mastered each attribute.",
		Example:   "SELECT * FROM cdm_attributes(dina_fit('ecpe', 'ecpe_q', 'classes=higher_order'))",
		Arguments: []function.Argument{modelArgument},
		Options:   []option.Spec{uniformOption},
		Table: function.NewTable(
			func(c *function.Call) (function.Rows[*attributeRow], error) { return withModel(c, attributeRows) },
			textColumn("attribute", "The attribute.", func(r *attributeRow) string {
				return r.Name
			}).Key(function.Outer),
			function.NewField("group", function.ID, pooledGroupHelp, func(r *attributeRow) host.Value {
				return r.group
			}),
			realColumn("prevalence", "The share that has mastered it.",
				func(r *attributeRow) model.Number { return r.Prevalence }),
			realColumn("slope", "In a higher-order population, how fast the logit of mastery rises with ability.",
				func(r *attributeRow) model.Number { return orUnknown(r.Slope) }),
			realColumn("intercept", "That logit at ability 0, for a person who has the attribute's prerequisites.",
				func(r *attributeRow) model.Number { return orUnknown(r.Intercept) }),
			flagsColumn(func(r *attributeRow) response.Flags { return r.Flags }),
		),
	}
}

func attributeRows(m *cdm.Model) (function.Rows[*attributeRow], error) {
	if !m.Population.Stated() {
		return function.Rows[*attributeRow]{}, cdm.ErrNoPopulation
	}
	var rows []attributeRow
	for i, attribute := range m.Population.Attributes {
		rows = append(rows, attributeRow{Attribute: attribute})
		for _, group := range m.Population.Groups {
			own := attribute
			own.Prevalence = group.Prevalences[i]
			own.Flags |= group.Flags
			rows = append(rows, attributeRow{Attribute: own, group: group.ID})
		}
	}
	return function.List(rows), nil
}
