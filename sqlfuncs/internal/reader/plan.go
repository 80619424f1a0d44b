package reader

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// absent is the place of a role that no column has.
const absent = -1

// plan says which columns are read, and the place of each role in a row of them.
type plan struct {
	table
	*settings
	columns []int
	places  map[*role][]int
	// versions holds the places of the columns that say whose key applies.
	versions []int
	// sheet is nil in the long layout.
	sheet *sheetPlan
}

func newPlan(from table, s *settings, key *answerKey, sequence bool) (*plan, error) {
	p := &plan{table: from, settings: s, places: map[*role][]int{}}
	needsOrder := sequence || picksAttempt(s.Values)
	// The options go first: a column that one names is no candidate for another role.
	for _, r := range roles {
		if r.typed(s.Values) == "" || r == orderRole && !needsOrder {
			continue
		}
		if err := p.addNamed(r); err != nil {
			return nil, err
		}
	}
	if needsOrder && p.place(orderRole) == absent {
		return nil, p.lacksOrder()
	}
	for _, column := range key.versionColumns() {
		p.versions = append(p.versions, p.add(column))
	}
	if layoutOption.Get(s.Values) == wide {
		return p, p.planWide(key != nil)
	}
	return p, p.planLong()
}

// add has a column read, and returns its place in a row.
func (p *plan) add(column int) int {
	p.columns = append(p.columns, column)
	return len(p.columns) - 1
}

func (p *plan) assign(r *role, column int) { p.places[r] = append(p.places[r], p.add(column)) }

// place returns where a role of one column stands in a row, or absent.
func (p *plan) place(r *role) int {
	if len(p.places[r]) == 0 {
		return absent
	}
	return p.places[r][0]
}

// title returns the name of the column at a place.
func (p *plan) title(place int) string {
	if p.columns[place] == source.RowID {
		return "rowid"
	}
	return p.header[p.columns[place]]
}

// addNamed gives a role to the columns that its option names.
func (p *plan) addNamed(r *role) error {
	if !r.several {
		column, err := p.named(r.key, r.typed(p.Values))
		if err == nil {
			p.assign(r, column)
		}
		return err
	}
	for pattern := range strings.SplitSeq(r.typed(p.Values), ",") {
		pattern = strings.TrimSpace(pattern)
		columns := p.header.Named(pattern)
		if columns == nil {
			columns = p.unused(p.header.Glob(pattern))
		}
		if len(columns) == 0 && pattern != "" {
			return p.matchesNothing(r.key, pattern)
		}
		for _, column := range columns {
			if !slices.ContainsFunc(p.places[r], func(place int) bool { return p.columns[place] == column }) {
				p.assign(r, column)
			}
		}
	}
	return nil
}

func (p *plan) matchesNothing(key, pattern string) error {
	return fmt.Errorf("%s=%s matches no column of %s; its columns are %s", key, pattern, p.name, p.header)
}

func (p *plan) named(key, name string) (int, error) {
	switch found := p.header.Named(name); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("%s=%s fits more than one column of %s: %s; select only one",
			key, name, p.name, p.header.Pick(found))
	case key == "group" && p.Declares("pop_mean"):
		return 0, fmt.Errorf("the model has groups, and %s has no column %s; its columns are %s; "+
			"name the column with group=, or give pop_mean= and pop_sd= for one population", p.name, name, p.header)
	case !strings.EqualFold(name, "rowid"):
		return 0, fmt.Errorf("%s=%s names no column of %s; its columns are %s", key, name, p.name, p.header)
	case !p.hasRowID:
		return 0, fmt.Errorf("%s=rowid: %s has no rowid; select its table's rowid as a column, and name that",
			key, p.name)
	}
	return source.RowID, nil
}

func (p *plan) unused(columns []int) []int {
	return slices.DeleteFunc(columns, func(column int) bool { return slices.Contains(p.columns, column) })
}

// find gives a role that has no column yet to the one unused column with such a name, if there is one.
func (p *plan) find(r *role, names source.Names) error {
	if p.place(r) != absent {
		return nil
	}
	switch found := p.header.Usual(names, p.columns...); len(found) {
	case 0:
	case 1:
		p.assign(r, found[0])
	default:
		first := p.header[found[0]]
		return faultf("%s has more than one column that could be the %s: %s", p.name, r.key, p.header.Pick(found)).
			mend("it is "+first, setting{r.key, first})
	}
	return nil
}

// lastResortPersons name the person's column only where nothing else does.
var lastResortPersons = source.Names{{"id"}, {"姓名", "学生姓名"}}

func (p *plan) planLong() error {
	required := []*role{personRole, itemRole, scoreRole}
	for _, r := range required {
		if err := p.find(r, r.usual); err != nil {
			return err
		}
	}
	if p.place(itemRole) != absent {
		if err := p.find(personRole, lastResortPersons); err != nil {
			return err
		}
	}
	var lacking []string
	distinct := map[int]bool{}
	for _, r := range required {
		if p.place(r) == absent {
			if err := p.checkNotTaken(r); err != nil {
				return err
			}
			lacking = append(lacking, r.key)
		} else {
			distinct[p.columns[p.place(r)]] = true
		}
	}
	if lacking != nil {
		return p.lacksRoles(lacking)
	}
	if len(distinct) < len(required) {
		return errors.New("person=, item= and score= must name three different columns")
	}
	return nil
}

// checkNotTaken fails if a role lacks a column only because an option about persons has named it.
func (p *plan) checkNotTaken(lacking *role) error {
	usual := p.header.Usual(lacking.usual)
	for _, r := range roles {
		for _, place := range p.places[r] {
			if r.store != nil && slices.Contains(usual, p.columns[place]) {
				return fmt.Errorf("%s= names the column %s of %s, which is the responses' %s; "+
					"name a column that describes the person, or if this one does, name another in %[4]s=",
					r.key, p.title(place), p.name, lacking.key)
			}
		}
	}
	return nil
}

// lacksRoles returns the error for a table in which the long layout finds too few of its columns.
func (p *plan) lacksRoles(lacking []string) error {
	f := faultf("%s has no column for the %s; its columns are %s", p.name, strings.Join(lacking, " or "), p.header)
	rest := p.unused(p.header.Indices())
	if len(lacking) == 1 && len(rest) == 1 {
		name := p.header[rest[0]]
		return f.mend(fmt.Sprintf("%s is the %s", name, lacking[0]), setting{lacking[0], name})
	}
	f.revise = func(sample *heldRows) { p.reviseLayout(f, sample) }
	naming := fmt.Sprintf("name each with OPTION=COLUMN (%s=)", strings.Join(lacking, "=, "))
	if p.place(itemRole) != absent {
		return f.advise(naming)
	}
	return f.mend("it has a column for each item", setting{layoutOption.Key, wide}).
		advise("if it has a row for each answer, " + naming)
}

// lacksOrder returns the error for attempts that cannot be put in order.
func (p *plan) lacksOrder() error {
	need := "this"
	if picksAttempt(p.Values) {
		need = "repeats=" + repeatsOption.Get(p.Values)
	}
	f := faultf("%s needs order=COLUMN, or order=rowid, to put the attempts in order; %s has %s",
		need, p.name, p.header)
	if order := p.likelyOrder(""); order != "" {
		f = f.mend(order+" has that order", setting{orderOption.Key, order})
	}
	return f
}

// likelyOrder returns the column that best orders attempts, of those that rank below after, or the empty text.
func (p *plan) likelyOrder(after string) string {
	var candidates []string
	for _, rank := range orderNames {
		candidates = append(candidates, p.header.Pick(p.header.Find(rank...))...)
	}
	if p.hasRowID {
		candidates = append(candidates, "rowid")
	}
	next := slices.IndexFunc(candidates, func(name string) bool { return strings.EqualFold(name, after) }) + 1
	if next == len(candidates) {
		return ""
	}
	return candidates[next]
}
