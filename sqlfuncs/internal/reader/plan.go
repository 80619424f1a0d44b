package reader

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// absent marks a role that no column has.
const absent = -1

// plan says which columns are read, and where each role stands in a row of them.
type plan struct {
	name    string
	header  source.Header
	options option.Values
	columns []int

	person, item, score, order, weight, group, match int
	// In the wide layout the items are the columns from firstItem on.
	wide      bool
	firstItem int
}

func newPlan(name string, header source.Header, from rows, options option.Values) (*plan, error) {
	p := &plan{name: name, header: header, options: options, wide: options.Text("layout") == "wide"}
	weightKey := "count"
	if options.Has("weight") {
		weightKey = "weight"
	}
	picks := options.Text("repeats") == "first" || options.Text("repeats") == "last"
	switch {
	case options.Has("count") && options.Has("weight"):
		return nil, errors.New("give count= or weight=, not both")
	case picks && !options.Has("order"):
		return nil, fmt.Errorf("repeats=%s needs order=COLUMN, or order=rowid, to say which attempt that is; %s has %s", options.Text("repeats"), name, header)
	}
	roles := []struct {
		key   string
		at    *int
		usual []string
	}{
		{"person", &p.person, source.PersonNames}, {"item", &p.item, source.ItemNames}, {"score", &p.score, source.ScoreNames},
		{"order", &p.order, nil}, {weightKey, &p.weight, nil}, {"group", &p.group, nil}, {"match", &p.match, nil},
	}
	// A column that an option names is not also a candidate for another role.
	for _, role := range roles {
		if *role.at = absent; options.Has(role.key) && (role.key != "order" || picks) {
			column, err := p.named(role.key, from)
			if err != nil {
				return nil, err
			}
			*role.at = p.add(column)
		}
	}
	if p.wide {
		return p, p.planWide()
	}
	var lacking []string
	for _, role := range roles[:3] {
		if *role.at != absent {
			continue
		}
		if err := p.find(role.key, role.at, role.usual); err != nil {
			return nil, err
		}
		if *role.at == absent {
			lacking = append(lacking, role.key)
		}
	}
	if lacking != nil {
		return nil, fmt.Errorf("%s has no column for the %s; its columns are %s; name each with 'OPTION=COLUMN' (%s=), or add 'layout=wide' if it has a column for each item",
			name, strings.Join(lacking, " or "), header, strings.Join(lacking, "=, "))
	}
	if a, b, c := p.columns[p.person], p.columns[p.item], p.columns[p.score]; a == b || b == c || a == c {
		return nil, errors.New("person=, item= and score= must name three different columns")
	}
	return p, nil
}

func (p *plan) add(column int) int {
	p.columns = append(p.columns, column)
	return len(p.columns) - 1
}

// title returns the name of the column that has a role.
func (p *plan) title(role int) string {
	if p.columns[role] == source.RowID {
		return "rowid"
	}
	return p.header[p.columns[role]]
}

func (p *plan) named(key string, from rows) (int, error) {
	name := p.options.Text(key)
	switch found := p.header.Named(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("%s=%s fits more than one column of %s: %s; select only one", key, name, p.name, p.header.Pick(found))
	case key == "group" && p.options.Declares("pop_mean"):
		return 0, fmt.Errorf("the model has groups, and %s has no column %s; its columns are %s; name the column with group=, or give pop_mean= and pop_sd= for one population", p.name, name, p.header)
	case !strings.EqualFold(name, "rowid"):
		return 0, fmt.Errorf("%s=%s names no column of %s; its columns are %s", key, name, p.name, p.header)
	case !from.HasRowID():
		return 0, fmt.Errorf("%s=rowid: %s has no rowid; select its table's rowid as a column, and name that", key, p.name)
	}
	return source.RowID, nil
}

func (p *plan) unused(columns []int) []int {
	return slices.DeleteFunc(columns, func(column int) bool { return slices.Contains(p.columns, column) })
}

// find gives a role to the one unused column with a usual name, if there is one.
func (p *plan) find(key string, role *int, usual []string) error {
	found := p.unused(p.header.Find(usual...))
	if len(found) > 1 {
		return fmt.Errorf("%s has more than one column that could be the %s: %s; choose with '%[2]s=%[4]s'", p.name, key, p.header.Pick(found), p.header[found[0]])
	}
	if len(found) == 1 {
		*role = p.add(found[0])
	}
	return nil
}

func (p *plan) planWide() error {
	for _, usual := range [][]string{source.PersonNames, {"id"}} {
		if p.person == absent {
			if err := p.find("person", &p.person, usual); err != nil {
				return err
			}
		}
	}
	only, err := p.matching("columns")
	if err != nil {
		return err
	}
	ignored, err := p.matching("ignore")
	if err != nil {
		return err
	}
	var items []int
	for column := range p.header {
		if (only[column] || len(only) == 0) && !ignored[column] {
			items = append(items, column)
		}
	}
	if items = p.unused(items); len(items) == 0 {
		return fmt.Errorf("%s has no column left for an item; its columns are %s", p.name, p.header)
	}
	p.firstItem, p.columns = len(p.columns), append(p.columns, items...)
	return nil
}

// matching returns the columns that an option's patterns select.
func (p *plan) matching(key string) (map[int]bool, error) {
	selected := map[int]bool{}
	for _, pattern := range p.options.List(key) {
		used := false
		for column, name := range p.header {
			if glob(pattern, name) {
				selected[column], used = true, true
			}
		}
		if !used {
			return nil, fmt.Errorf("%s=%s matches no column of %s; its columns are %s", key, pattern, p.name, p.header)
		}
	}
	return selected, nil
}

// glob matches as SQL's GLOB does, but in any case. A name always matches itself.
func glob(pattern, name string) bool {
	// To path.Match the two slashes are special.
	plain := strings.NewReplacer("/", "\x00", `\`, "\x01").Replace
	pattern, name = plain(strings.ToLower(pattern)), plain(strings.ToLower(strings.TrimSpace(name)))
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}
