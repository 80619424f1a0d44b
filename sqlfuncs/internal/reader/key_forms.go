package reader

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

var (
	keyNames = source.Names{
		{"key"},
		{"answer_key", "correct_answer", "correct_option", "right_answer", "正确答案", "标准答案", "参考答案"},
		{"answer", "correct", "solution", "答案"},
	}
	pointsNames = source.Names{{"points", "point", "marks", "mark", "weight", "max_score", "worth", "分值", "满分"}}
)

// keyParser reads a table of keys.
type keyParser struct {
	answerKey
	*source.Source
	table [][]host.Value
	// versions are the key's own columns for by.
	versions []int
}

func parseKey(from *source.Source, s *settings, responses table) (*answerKey, error) {
	all, err := from.All()
	if err != nil {
		return nil, err
	}
	p := &keyParser{Source: from, table: all}
	if from.Columns.Usual(keyNames) != nil || len(from.Columns) == 1 && len(all) != 1 {
		err = p.parseLong(responses)
	} else {
		err = p.parseWide(s, responses)
	}
	if err == nil && p.rows == nil {
		err = fmt.Errorf("%s has no keys; it needs rows of (item, key), or one row with a column for each item", p.Name)
	}
	return &p.answerKey, err
}

// useVersion has a column of the key say whose key a row is, if the responses have it too.
func (p *keyParser) useVersion(column int, responses table) bool {
	found := responses.header.Find(p.Columns[column])
	if found != nil {
		p.versions = append(p.versions, column)
		p.by = append(p.by, p.Columns[column])
		p.columns = append(p.columns, found[0])
	}
	return found != nil
}

func (p *keyParser) add(item, key host.Value, points float64, row []host.Value) error {
	if host.Blank(key) {
		return nil
	}
	added := response.KeyRow{Item: item, Key: key, Points: points}
	if slices.ContainsFunc(p.versions, func(column int) bool { return !host.Blank(row[column]) }) {
		added.For = map[string]response.ID{}
		for i, column := range p.versions {
			added.For[p.by[i]] = row[column]
		}
	}
	p.rows = append(p.rows, added)
	return storable("the key", []response.ID{item, key})
}

// parseLong reads rows of (item, key), or keys alone in the order of the items.
func (p *keyParser) parseLong(responses table) error {
	key := 0
	if len(p.Columns) > 1 {
		var err error
		key, err = p.Usual(keyNames)
		if err != nil {
			return err
		}
	}
	items := p.Columns.Usual(append(slices.Clone(source.Items), []string{"id", "q", "number", "no"}))
	if len(items) > 1 {
		_, err := p.Usual(source.Items)
		return err
	}
	points := p.Columns.Usual(pointsNames)
	var others []int
	for column, name := range p.Columns {
		// An id in both tables numbers the key's rows in one, and the persons in the other.
		// So does a column with no name, unless it stands further on in the responses, as a scanner's version does.
		numbersRows := source.Unnamed(name) && (items != nil || slices.Index(responses.header, name) <= 0)
		used := column == key || slices.Contains(items, column) || slices.Contains(points, column) ||
			source.Bare(name) == "id" || numbersRows || source.Header{name}.Usual(source.Scores) != nil
		if !used && !p.useVersion(column, responses) {
			others = append(others, column)
		}
	}
	if items == nil {
		return p.parseInOrder(key, others)
	}
	if err := p.checkIgnored(others, items[0], key); err != nil {
		return err
	}
	if len(p.Columns) == 2 && !p.IsQuery() {
		p.keyColumn = source.Quote(p.Columns[key])
		p.recoding = "SELECT " + source.Quote(p.Columns[items[0]]) + " AS item, %s AS key FROM " + p.Table()
	}
	for _, row := range p.table {
		worth := 0.0
		if points != nil && !host.Blank(row[points[0]]) {
			var isNumber bool
			worth, isNumber = host.Number(row[points[0]])
			if !isNumber || worth <= 0 {
				return fmt.Errorf("item %s has %s in %s; give a number above 0, or leave the column out",
					row[items[0]], row[points[0]], p.Columns[points[0]])
			}
		}
		if host.Blank(row[items[0]]) {
			continue
		}
		if err := p.add(row[items[0]], row[key], worth, row); err != nil {
			return err
		}
	}
	return nil
}

// checkIgnored fails if a column that the responses lack tells an item's keys
// apart. To ignore it would accept every version's key from everybody.
func (p *keyParser) checkIgnored(columns []int, item, key int) error {
	first := map[string][]host.Value{}
	for _, row := range p.table {
		id := row[item].Key()
		for _, column := range p.versions {
			id += "\x00" + row[column].Key()
		}
		earlier, seen := first[id]
		if !seen {
			first[id] = row
			continue
		}
		for _, column := range columns {
			differs := earlier[column].Key() != row[column].Key() && !host.Blank(earlier[column]) &&
				!host.Blank(row[column])
			if differs && earlier[key].Key() != row[key].Key() {
				return fmt.Errorf("item %s has the key %s where %s is %s, and %s where it is %s, "+
					"but the responses have no column %[3]s; give the column one name in both, "+
					"or if both keys are right for everyone, leave it out",
					row[item], earlier[key], p.Columns[column], earlier[column], row[key], row[column])
			}
		}
	}
	return nil
}

// parseInOrder reads one column of keys with no items. Each version has a row
// for each item, or one row that spells them all, as in BADC.
func (p *keyParser) parseInOrder(key int, others []int) error {
	if others != nil {
		return fmt.Errorf("%s has no column item; its columns are %s; rename one with AS", p.Name, p.Columns)
	}
	p.inOrder = true
	byVersion := map[string][][]host.Value{}
	for _, row := range p.table {
		version := ""
		for _, column := range p.versions {
			version += "\x00" + row[column].Key()
		}
		byVersion[version] = append(byVersion[version], row)
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		rows := byVersion[version]
		var keys []host.Value
		for _, row := range rows {
			keys = append(keys, row[key])
		}
		if len(rows) == 1 {
			keys = spelledOut(keys[0].Key())
		}
		for position, v := range keys {
			if err := p.add(host.Int(position), v, 0, rows[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

// spelledOut splits a string of keys at its commas or spaces, or else into characters.
func spelledOut(text string) (keys []host.Value) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
	if len(parts) == 1 {
		parts = strings.Split(parts[0], "")
	}
	for _, part := range parts {
		keys = append(keys, host.Text(part))
	}
	return keys
}

// parseWide reads a column for each item, and a row for each version or accepted answer.
func (p *keyParser) parseWide(s *settings, responses table) error {
	if len(p.Columns) == 1 && responses.header.Find(p.Columns[0]) == nil {
		return p.parseInOrder(0, nil)
	}
	if p.Columns.Usual(source.Items) != nil {
		_, err := p.Usual(keyNames)
		return err
	}
	persons := p.Columns.Usual(slices.Concat(source.Persons, lastResortPersons))
	if personOption.Given(s.Values) {
		persons = p.Columns.Named(personOption.Get(s.Values))
	}
	var items []int
	for column, name := range p.Columns {
		switch {
		case versionNames.has(name):
			if !p.useVersion(column, responses) && len(p.table) > 1 {
				return fmt.Errorf("%s has a row for each %s, but the responses have no such column; "+
					"give the column one name in both", p.Name, name)
			}
		case slices.Contains(persons, column):
		case len(p.table) > 1 && column == 0 && !p.isInSeries(name) && p.useVersion(column, responses):
		default:
			items = append(items, column)
		}
	}
	p.inOrder = !slices.ContainsFunc(items, func(column int) bool {
		return !source.Unnamed(p.Columns[column]) || responses.header.Find(p.Columns[column]) != nil
	})
	for _, row := range p.table {
		for position, column := range items {
			item := host.Text(p.Columns[column])
			if p.inOrder {
				item = host.Int(position)
			}
			if headingLabels.has(row[column].Text) && column == 0 {
				continue // the label of a row that was picked from the responses
			}
			if err := p.add(item, row[column], 0, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// isInSeries reports whether a column is named like another, as Q1 is like Q2.
func (p *keyParser) isInSeries(name string) bool {
	return slices.ContainsFunc(p.Columns, func(other string) bool { return other != name && stem(other) == stem(name) })
}
