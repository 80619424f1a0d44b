package bank

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

var (
	attributeColumns = []string{"attribute", "skill", "attribute_id", "skill_id"}
	// These could also be the names of attributes, so they count only for a column that holds names.
	otherAttributeColumns = source.Header{
		"attribute", "skill", "skills", "skill_name", "dimension", "dimensions", "factor", "scale", "subscale",
		"kc", "kcs", "knowledge_component", "concept", "concepts", "topic", "topics", "tag", "tags",
		"知识点", "属性", "技能", "维度", "考点",
	}
)

// nameColumns returns the columns that hold names of attributes: one, or a series such as skill1 and skill2.
func (t *qTable) nameColumns() (columns []int) {
	if found := t.Columns.Usual(source.Names{{"attributes"}, attributeColumns}); found != nil {
		return found
	}
	for _, column := range t.rest {
		stem := strings.TrimRight(t.Columns[column], "0123456789")
		if otherAttributeColumns.Find(stem) != nil && t.holdsNames(column, stem) {
			columns = append(columns, column)
		}
	}
	return columns
}

// holdsNames tells a column that names skills from one that says yes or no for a skill of its own name.
func (t *qTable) holdsNames(column int, stem string) bool {
	values := t.column(column)
	if !t.isSwitch(column) {
		// A column skill1 with a 0 in it is one of yes and no that has a slip.
		return stem == t.Columns[column] || !slices.Contains(values, host.Int(0))
	}
	// Nobody ticks with both x and y.
	spelled := func(letter string) bool {
		return slices.ContainsFunc(values, func(v host.Value) bool { return strings.EqualFold(v.Text, letter) })
	}
	return spelled("x") && spelled("y")
}

// readLong reads rows of (item, attribute), where a cell may list several attributes.
func (t *qTable) readLong(columns []int) error {
	stem := func(column int) string { return source.Bare(strings.TrimRight(t.Columns[column], "0123456789")) }
	if slices.ContainsFunc(columns, func(column int) bool { return stem(column) != stem(columns[0]) }) {
		return fmt.Errorf("it has more than one column that could be its attribute: %s; select only one",
			t.Columns.Pick(columns))
	}
	values := t.Columns.Find("value")
	isList := stem(columns[0]) == "attributes"
	if values == nil && !isList && !has(t.Source, "a") {
		if err := t.checkNoSwitch(columns); err != nil {
			return err
		}
	}
	commasSeparate := isList || t.commasSeparate(columns)
	links := longLinks{qTable: t, said: map[[2]int]bool{}, spelled: map[string]string{}}
	for i, row := range t.rows {
		for _, column := range columns {
			names, err := splitNames(row[column], commasSeparate)
			if err != nil {
				return fmt.Errorf("item %s: %w", t.ids[i], err)
			}
			for _, name := range names {
				value := host.Int(1)
				if values != nil {
					value = row[values[0]]
				}
				if err := links.add(i, name, value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// longLinks remembers what the rows so far have said, to find those that disagree.
type longLinks struct {
	*qTable
	said    map[[2]int]bool
	spelled map[string]string // by the name in lower case
}

func (l longLinks) add(row int, name string, value host.Value) error {
	id := l.ids[row]
	if host.Blank(id) {
		return fmt.Errorf("the attribute '%s' has a row with no item; fill it in, or leave the row out with WHERE",
			name)
	}
	if other, seen := l.spelled[strings.ToLower(name)]; seen && other != name {
		return fmt.Errorf("the attributes '%s' and '%s' differ only in case; spell them alike, or tell them apart",
			other, name)
	}
	l.spelled[strings.ToLower(name)] = name
	yes, err := needed(value, id, name)
	if err != nil {
		return err
	}
	entry, _ := l.entry(row)
	attribute := l.attribute(name)
	if before, seen := l.said[[2]int{entry, attribute}]; seen && before != yes {
		return fmt.Errorf("item %s has both 0 and 1 for the attribute '%s'; keep one", id, name)
	}
	l.said[[2]int{entry, attribute}] = yes
	if yes {
		l.link(entry, attribute)
	}
	return nil
}

// commasSeparate reports whether commas separate names, and are not part of
// one, as in "Area, volume". They do if some part also stands in another cell,
// unless the table has a row for each of an item's attributes.
func (t *qTable) commasSeparate(columns []int) bool {
	hasRow := map[itemStep]bool{}
	for i, id := range t.ids {
		hasRow[itemStep{id.Key(), t.steps[i]}] = true
	}
	if len(hasRow) < len(t.rows) {
		return false
	}
	cellOf := map[string]string{}
	for _, row := range t.rows {
		for _, column := range columns {
			parts, _ := splitNames(row[column], true) // an error comes again when the cell is read
			cell := strings.Join(parts, ",")
			for _, part := range parts {
				if other, seen := cellOf[part]; seen && other != cell {
					return true
				}
				cellOf[part] = cell
			}
		}
	}
	return false
}

// splitNames reads the attributes in a cell: a JSON array, a list with ; | ~~ or commas, or numbers with spaces.
func splitNames(v host.Value, commasSeparate bool) (names []string, _ error) {
	text := strings.TrimSpace(v.Key())
	var listed []response.ID
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &listed) == nil {
		for _, name := range listed {
			if name.Key() == "" {
				return nil, fmt.Errorf("one of the attributes in %s has no name", v)
			}
			names = append(names, name.Key())
		}
		return names, nil
	}
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		// As Python prints a list.
		text = strings.NewReplacer("'", "", `"`, "").Replace(text[1 : len(text)-1])
		commasSeparate = true
	}
	separators := ";|；、\n"
	if strings.Trim(text, "0123456789, ") == "" {
		separators += ", "
	} else if commasSeparate {
		separators += ",，"
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(separators, r) }
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "~~", ";"), isSeparator) {
		if name := strings.TrimSpace(part); name != "" && name != "NA" {
			names = append(names, name)
		}
	}
	return names, v.Storable()
}

// checkNoSwitch fails if another column of a long Q-matrix is all 0 and 1, with
// some 0: ignoring it would turn each row that says no into a yes.
func (t *qTable) checkNoSwitch(used []int) error {
	saysNo := func(v host.Value) bool {
		yes, _ := isTicked(v)
		return !yes && !host.Blank(v)
	}
	for _, column := range t.rest {
		if !slices.Contains(used, column) && t.isSwitch(column) && slices.ContainsFunc(t.column(column), saysNo) {
			return fmt.Errorf("it is read as rows of (item, %s), and also has the 0/1 column %s; "+
				"rename that to value if it says whether the item needs the attribute, or leave it out; "+
				"if this is a wide Q-matrix, rename its column %[1]s", t.Columns[used[0]], t.Columns[column])
		}
	}
	return nil
}
