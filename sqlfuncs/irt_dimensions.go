package sqlfuncs

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/storage"
)

// The options of irt_fit for several dimensions.
var (
	dimensionsHandle = option.NewText("dimensions", "QMATRIX|NUMBER",
		"A table of the dimensions that each item measures, or their number for an exploratory fit.")
	withDimensions   = dimensionsHandle.Is()
	correlatedHandle = option.NewChoice("correlated",
		"Whether the dimensions correlate. With auto all do, but for those whose items also measure a larger one.",
		"auto", "on", "off")
	rotateHandle = option.NewChoice("rotate",
		"The rotation of an exploratory fit; with correlated=off, by default varimax.",
		irt.Oblimin, irt.Varimax, irt.NoRotation).OnlyWith(withDimensions)
	testletsHandle = option.NewChoice("testlets",
		"Whether an item's slope on its testlet is free, or in the same proportion to its other slope throughout "+
			"the testlet.", "free", "proportional").OnlyWith(withDimensions)
)

var correlatings = map[string]irt.Correlating{
	"auto": irt.CorrelateUnnested, "on": irt.CorrelateAll, "off": irt.CorrelateNone,
}

// fittedDimensions reads the options for several dimensions. It returns nil for one.
func fittedDimensions(c *function.Call, anchor *irt.Model) (*irt.Dimensions, error) {
	o := c.Options
	d := &irt.Dimensions{
		Correlated:           correlatings[correlatedHandle.Get(o)],
		ProportionalTestlets: testletsHandle.Get(o) == "proportional",
	}
	if !dimensionsHandle.Given(o) {
		if anchor != nil && anchor.Multidimensional() {
			return d, nil
		}
		return nil, o.Refuse("without dimensions=", correlatedHandle.Key)
	}
	value := strings.TrimSpace(dimensionsHandle.Get(o))
	if number, err := strconv.ParseFloat(value, 64); err == nil && !strings.ContainsAny(value, "nN") {
		return exploredDimensions(o, d, number, anchor != nil)
	}
	if err := o.Refuse("with a table of dimensions, which leaves nothing to rotate", rotateHandle.Key); err != nil {
		return nil, err
	}
	q, err := bank.DimensionsFor(c.Conn, value, itemOrder(c))
	if err != nil {
		return nil, fmt.Errorf("dimensions=: %w", err)
	}
	if q.Steps != nil {
		return nil, fmt.Errorf("dimensions=: %s has a column step, and all steps of an item measure the same "+
			"dimensions; leave that column out", value)
	}
	d.Names = q.Attributes
	d.Items = q.Items
	d.Measures = q.Needs
	return d, nil
}

func exploredDimensions(o option.Values, d *irt.Dimensions, number float64, anchored bool) (*irt.Dimensions, error) {
	d.Exploratory = int(number)
	if float64(d.Exploratory) != number || number < 1 || number > irt.MostDimensions {
		return nil, fmt.Errorf("dimensions=%v: give a whole number from 1 to the limit of %d, or a table of the "+
			"items' dimensions", number, irt.MostDimensions)
	}
	if err := o.Refuse("in an exploratory fit", testletsHandle.Key); err != nil {
		return nil, err
	}
	switch {
	case d.Exploratory == 1:
		return nil, nil
	case anchored:
		return d, o.Refuse("with anchor=, which sets the rotation", rotateHandle.Key)
	}
	d.Rotation = rotateHandle.Get(o)
	if d.Correlated == irt.CorrelateNone && !rotateHandle.Given(o) {
		d.Rotation = irt.Varimax
	}
	if d.Correlated != irt.CorrelateUnnested && (d.Correlated == irt.CorrelateAll) != (d.Rotation == irt.Oblimin) {
		return nil, fmt.Errorf("correlated=%s does not go with rotate=%s: oblimin alone lets dimensions correlate; "+
			"leave one of the two out", correlatedHandle.Get(o), d.Rotation)
	}
	return d, nil
}

var dimensionsGroupHandle = option.NewText("group", "VALUE",
	"One of the model's groups; by default the reference group.")

func irtDimensions() *function.Function {
	return &function.Function{
		Name: "irt_dimensions",
		Help: "Gives the correlation of each pair of an IRT model's dimensions.",
		Example: "SELECT * FROM irt_dimensions(irt_fit('lsat', " +
			"'dimensions=SELECT DISTINCT item, ''half '' || (item > 2) AS dimension FROM lsat'))",
		Arguments: []function.Argument{modelArgument},
		Options:   []option.Spec{dimensionsGroupHandle.Spec},
		Table: function.NewTable(func(c *function.Call) (function.Rows[irt.Correlation], error) {
			return withModel(c, func(m *irt.Model) (function.Rows[irt.Correlation], error) {
				pairs, err := correlationsOf(m, c.Options)
				return function.Rows[irt.Correlation]{
					Outer: len(pairs), Inner: 1, At: func(i, _ int) irt.Correlation { return pairs[i] },
				}, err
			})
		}, correlationColumns()...),
	}
}

func correlationsOf(m *irt.Model, o option.Values) ([]irt.Correlation, error) {
	if !dimensionsGroupHandle.Given(o) {
		return m.Population.Correlations, nil
	}
	var ids []response.ID
	for _, group := range m.Population.Groups {
		ids = append(ids, group.ID)
	}
	name := dimensionsGroupHandle.Get(o)
	if ids == nil {
		return nil, fmt.Errorf("group=%s: the model has no groups; leave the option out", name)
	}
	g := response.NewIndex(ids).FindTyped(name)
	if g < 0 {
		return nil, fmt.Errorf("group=%s is not among the model's groups, which are %s", name, response.Sample(ids))
	}
	return m.Population.Groups[g].Correlations, nil
}

func correlationColumns() []function.Field[irt.Correlation] {
	return []function.Field[irt.Correlation]{
		textColumn("dimension", "One dimension.", func(c irt.Correlation) string { return c.Dimension }),
		textColumn("other", "A later one.", func(c irt.Correlation) string { return c.Other }),
		realColumn("correlation", "The correlation of the true abilities; NULL where the data cannot tell it.",
			statedCorrelation),
		realColumn("se", "Its standard error; NULL where it is fixed, and in an exploratory fit.",
			func(c irt.Correlation) model.Number { return c.SE }),
		flagsColumn(func(c irt.Correlation) response.Flags { return c.Flags }),
	}
}

// statedCorrelation withholds a figure that the model keeps only because scoring needs one. A fixed 0 is stated.
func statedCorrelation(c irt.Correlation) model.Number {
	if c.Flags.Has(response.NoResponses) || c.Flags.Has(response.NotIdentified) && c.Correlation != 0 {
		return model.Unknown
	}
	return c.Correlation
}

// dimensionsView is irt_dimensions for stored models.
func dimensionsView() storage.View {
	columns := columnsOf(correlationColumns())
	view := arrayView("psyql_dimensions", irtModels, "population.correlations", columns)
	flags := storage.Extract(elementJSON, "flags")
	correlation := storage.Extract(elementJSON, "correlation")
	view.Columns = members(elementJSON, columns, map[string]string{
		"correlation": fmt.Sprintf("CASE WHEN instr(%[1]s, '%[3]s') OR instr(%[1]s, '%[4]s') AND %[2]s <> 0 "+
			"THEN NULL ELSE %[2]s END", flags, correlation, response.NoResponses, response.NotIdentified),
	})
	return view
}

// dimensionFlags passes on to a score the warning that its dimension is not identified.
func (r abilityRow) dimensionFlags() response.Flags {
	m := r.Model.(*irt.Model)
	if !m.Multidimensional() {
		return 0
	}
	return m.Population.Dimensions[r.dimension].Flags & response.NotIdentified
}

// momentRow is about one group and dimension.
type momentRow struct {
	group *irt.Group
	irt.Dimension
}

func irtMoments() *function.Function {
	return &function.Function{
		Name:      "irt_moments",
		Help:      "Gives the mean and the SD of an IRT model's population, for each group and dimension.",
		Example:   "SELECT * FROM irt_moments(irt_fit('lsat', 'model=rasch'))",
		Arguments: []function.Argument{modelArgument},
		Table: function.NewTable(func(c *function.Call) (function.Rows[momentRow], error) {
			return withModel(c, func(m *irt.Model) (function.Rows[momentRow], error) {
				rows := momentRows(m.Population)
				return function.Rows[momentRow]{
					Outer: len(rows), Inner: 1, At: func(i, _ int) momentRow { return rows[i] },
				}, nil
			})
		},
			function.NewField("group", function.ID, "The group; NULL in a model without groups.",
				func(r momentRow) host.Value { return r.group.ID }),
			function.NewField("dimension", function.Text, "The dimension; NULL in a model with only one.",
				func(r momentRow) host.Value { return dimensionValue(r.Name) }),
			realColumn("mean", "The mean ability.", func(r momentRow) model.Number { return r.stated(r.Mean) }),
			realColumn("sd", "Its SD.", func(r momentRow) model.Number { return r.stated(r.SD) }),
			realColumn("se_mean", "The standard error of the mean; NULL where it is fixed.",
				func(r momentRow) model.Number { return orUnknown(r.SEMean) }),
			realColumn("se_sd", "The standard error of the SD; NULL where it is fixed.",
				func(r momentRow) model.Number { return orUnknown(r.SESD) }),
			flagsColumn(func(r momentRow) response.Flags { return r.Flags | r.group.Flags }),
		),
	}
}

// momentsView is irt_moments for the stored models that have dimensions.
func momentsView() storage.View {
	const groupJSON = "g.value"
	groups := fmt.Sprintf("coalesce(%s, json_array(json(%s)))",
		storage.Part("population.groups", "array"), storage.Part("population", "object"))
	other := map[string]string{"group": storage.Extract(groupJSON, "group")}
	for _, moment := range []string{"mean", "sd"} {
		other[moment] = fmt.Sprintf("CASE WHEN instr(%s, '%s') THEN NULL ELSE %s END",
			storage.Extract(elementJSON, "flags"), response.NoResponses, storage.Extract(elementJSON, moment))
	}
	columns := typed("group, dimension TEXT, mean REAL, sd REAL, se_mean REAL, se_sd REAL, flags TEXT")
	return storage.View{
		Name:     "psyql_moments",
		Families: irtModels,
		Columns:  members(elementJSON, columns, other),
		Joins:    []string{storage.Each(groups, "g"), storage.EachOf("g", "dimensions", "e")},
		Where:    "g.type = 'object' AND e.type = 'object'",
	}
}

func momentRows(population irt.Population) (rows []momentRow) {
	groups := population.Groups
	if groups == nil {
		groups = []irt.Group{{Distribution: population.Distribution}}
	}
	for g := range groups {
		group := &groups[g]
		for _, dimension := range group.Dimensions {
			rows = append(rows, momentRow{group, dimension})
		}
		if group.Dimensions == nil {
			only := irt.Dimension{Mean: group.Mean, SD: group.SD, SEMean: group.SEMean, SESD: group.SESD}
			rows = append(rows, momentRow{group, only})
		}
	}
	return rows
}

// stated withholds the moments of a dimension on which nobody answered.
func (r momentRow) stated(moment model.Number) model.Number {
	if r.Flags.Has(response.NoResponses) {
		return model.Unknown
	}
	return moment
}

func orUnknown(x *model.Number) model.Number {
	if x == nil {
		return model.Unknown
	}
	return *x
}
