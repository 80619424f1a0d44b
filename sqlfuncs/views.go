package sqlfuncs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/storage"
)

// views declares the views of stored models. They read every format of the JSON:
// a member that a format lacks is NULL.
func views() []storage.View {
	return []storage.View{
		fitsView(),
		irtItemsView(),
		dimensionsView(),
		momentsView(),
		arrayView("psyql_groups", slices.Concat(irtModels, diagnosisModels), "population.groups",
			typed("group, n INTEGER, mean REAL, sd REAL, reference INTEGER, flags TEXT, se_mean REAL, se_sd REAL")),
		arrayView("psyql_raters", irtModels, "raters", columnsOf(raterColumns())),
		dinaItemsView(),
		gdinaItemsView(),
		arrayView("psyql_attributes", diagnosisModels, "population.attributes",
			typed("attribute TEXT, prevalence REAL, flags TEXT, slope REAL, intercept REAL")),
		itemAttributesView(),
		arrayView("psyql_kt_items", tracingModels, "items", columnsOf(ktItemColumns())),
		arrayView("psyql_kt_skills", tracingModels, "skills", columnsOf(ktSkillColumns())),
	}
}

// The elements of the JSON that the views' columns are taken from.
const (
	itemJSON    = "i.value"
	stepJSON    = "s.value"
	patternJSON = "p.value"
	elementJSON = "e.value"
)

var (
	irtModels       = []string{string(model.IRT)}
	diagnosisModels = []string{string(model.Diagnosis)}
	tracingModels   = []string{string(model.Tracing)}
)

var eachItem = storage.Each(storage.Items, "i")

// eachStep gives the steps of a diagnosis item, or the item itself if it is scored 0 or 1.
var eachStep = storage.Each(
	"CASE i.type WHEN 'object' THEN CASE json_type(i.value, '$.steps') "+
		"WHEN 'array' THEN json_extract(i.value, '$.steps') ELSE '[' || i.value || ']' END END", "s")

// lookUpKeys are the columns by which reports find rows.
var lookUpKeys = []string{"item", "attribute", "rater", "dimension"}

// typed reads a list of columns, as in CREATE TABLE.
func typed(list string) (columns []function.Column) {
	for declaration := range strings.SplitSeq(list, ", ") {
		name, kind, _ := strings.Cut(declaration, " ")
		columns = append(columns, function.Column{Name: name, Type: function.Type(kind)})
	}
	return columns
}

// columnsOf returns the columns that a function declares.
func columnsOf[R any](fields []function.Field[R]) (columns []function.Column) {
	for _, field := range fields {
		columns = append(columns, field.Column)
	}
	return columns
}

// members takes each column from the object's member of the same name, unless other gives its SQL.
func members(object string, columns []function.Column, other map[string]string) (selected []storage.Column) {
	for _, c := range columns {
		column := storage.Member(object, c.Name, c.Type)
		column.Indexed = slices.Contains(lookUpKeys, c.Name)
		if value, ok := other[c.Name]; ok {
			column.Value = value
		}
		selected = append(selected, column)
	}
	return selected
}

// arrayView has a row for each element of an array in the model.
func arrayView(name string, families []string, path string, columns []function.Column) storage.View {
	array := storage.Model + ", '$." + path + "'"
	if path == "items" {
		array = storage.Items
	}
	return storage.View{
		Name:     name,
		Families: families,
		Columns:  members(elementJSON, columns, nil),
		Joins:    []string{storage.Each(array, "e")},
		Where:    "e.type = 'object'",
	}
}

// fitsView counts the items itself. Where an edit has changed their number, the record of the fit is another bank's.
func fitsView() storage.View {
	const counted = "c.value"
	count := fmt.Sprintf("(SELECT count(DISTINCT %s) FROM json_each(%s) WHERE type = 'object')",
		storage.Extract("value", "item"), storage.Items)
	other := map[string]string{"n_items": counted, "saved_at": "m.saved_at"}
	for _, name := range []string{
		"n_persons", "n_responses", "n_parameters", "loglik", "aic", "bic", "iterations", "converged",
	} {
		other[name] = fmt.Sprintf("CASE WHEN %s = %s THEN %s END",
			counted, storage.Extract(storage.Model, "n_items"), storage.Extract(storage.Model, name))
	}
	columns := typed("family TEXT, model TEXT, n_persons INTEGER, n_items INTEGER, n_responses INTEGER, " +
		"n_parameters INTEGER, loglik REAL, aic REAL, bic REAL, iterations INTEGER, converged INTEGER, " +
		"version TEXT, saved_at TEXT")
	return storage.View{
		Name:    "psyql_fits",
		Columns: append(members(storage.Model, columns, other), storage.RevisionColumn),
		Joins:   []string{storage.Each("json_array("+count+")", "c")},
	}
}

// meanAndSD is the SQL for an array of a distribution's mean and SD, or NULL where those would not describe it.
// With two paths json_extract keeps every digit, which json_array does not in SQLite 3.40.
func meanAndSD(distribution string) string {
	return fmt.Sprintf("json(CASE WHEN coalesce(json_type(%[1]s, '$.groups'), json_type(%[1]s, '$.nodes')) IS NULL "+
		"THEN json_extract(%[1]s, '$.mean', '$.sd') END)", distribution)
}

// codesOfModel is the SQL for the options of [response.RowCodes], or NULL if there are none.
// json_patch drops what is NULL.
func codesOfModel() string {
	var pairs []string
	for _, key := range response.CodeOptions() {
		pairs = append(pairs, fmt.Sprintf("'%s', %s", key, storage.Extract(storage.Model, "reading.options."+key)))
	}
	return fmt.Sprintf("nullif(json_patch('{}', json_object(%s)), '{}')", strings.Join(pairs, ", "))
}

// scoresOfItems adds to the column codes the marks of the items that have their own.
var scoresOfItems = &storage.Patch{
	Column: "codes",
	Array:  "reading.items",
	Value:  fmt.Sprintf("json_object('scores', %s)", storage.Extract(storage.Element, "codes")),
}

// eachCarried joins what every row of a diagnosis model says of it. It is worked out once for the model.
func eachCarried() (join string, columns map[string]string) {
	flat := fmt.Sprintf("(SELECT nullif(json_group_array(%s), '[]') FROM json_each(%s, '$.population.attributes') "+
		"WHERE CASE type WHEN 'object' THEN instr(%s, '%s') END)",
		storage.Extract("value", "attribute"), storage.Model, storage.Extract("value", "flags"), response.Flat)
	return storage.Each(fmt.Sprintf("json_array(json_array(%s, %s))", codesOfModel(), flat), "c"), map[string]string{
		"codes":           "json_extract(c.value, '$[0]')",
		"flat_attributes": "json_extract(c.value, '$[1]')",
	}
}

func irtItemsView() storage.View {
	// The moments and the codes are worked out once for the model. In format 1 the norm is the population.
	const moments = "s.value"
	population := storage.Part("population", "object")
	norm := fmt.Sprintf("coalesce(%s, %s)", storage.Part("norm", "object"), population)
	once := fmt.Sprintf("json_array(json_array(%s, %s, %s))",
		meanAndSD(population), meanAndSD(norm), codesOfModel())
	other := map[string]string{}
	for name, place := range map[string]string{
		"pop_mean": "[0][0]", "pop_sd": "[0][1]", "norm_mean": "[1][0]", "norm_sd": "[1][1]", "codes": "[2]",
	} {
		other[name] = fmt.Sprintf("json_extract(%s, '$%s')", moments, place)
	}
	// The intercept is worked out, so that it follows an edit of a or b.
	member := func(name string) string { return storage.Extract(itemJSON, name) }
	other["d"] = fmt.Sprintf("coalesce(CASE WHEN %s IS NULL THEN -%s * %s * %s END, %s)",
		member("dimension"), member("scale"), member("a"), member("b"), member("d"))
	return storage.View{
		Name:     "psyql_irt_items",
		Families: irtModels,
		Columns:  members(itemJSON, columnsOf(irtColumns()), other),
		Joins:    []string{storage.Each(once, "s"), eachItem},
		Where:    "i.type = 'object'",
		Patch:    scoresOfItems,
	}
}

func dinaItemsView() storage.View {
	once, other := eachCarried()
	return storage.View{
		Name:     "psyql_dina_items",
		Families: diagnosisModels,
		Columns:  members(stepJSON, columnsOf(dinaColumns()), other),
		Patch:    scoresOfItems,
		Joins:    []string{once, eachItem, eachStep},
		Where:    "s.type = 'object' AND " + storage.Extract(stepJSON, "model") + " IN ('dina', 'dino')",
	}
}

func gdinaItemsView() storage.View {
	once, other := eachCarried()
	last := typed("q_prob REAL, step INTEGER, codes TEXT, flat_attributes TEXT")
	for _, name := range []string{"item", "model", "attributes", "q_prob", "step"} {
		other[name] = storage.Extract(stepJSON, name)
	}
	return storage.View{
		Name:     "psyql_gdina_items",
		Families: diagnosisModels,
		Columns:  members(patternJSON, append(columnsOf(patternColumns()), last...), other),
		Patch:    scoresOfItems,
		Joins:    []string{once, eachItem, eachStep, storage.EachOf("s", "patterns", "p")},
		Where:    "s.type = 'object' AND p.type = 'object'",
	}
}

func itemAttributesView() storage.View {
	return storage.View{
		Name:     "psyql_item_attributes",
		Families: slices.Concat(diagnosisModels, tracingModels),
		Columns:  members(itemJSON, typed("item, attribute TEXT"), map[string]string{"attribute": elementJSON}),
		Joins:    []string{eachItem, storage.EachOf("i", "attributes", "e")},
		Where:    "i.type = 'object' AND e.type = 'text'",
	}
}
