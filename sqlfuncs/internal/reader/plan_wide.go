package reader

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// sheetPlan is the part of a plan that only the wide layout has.
type sheetPlan struct {
	items []itemColumn
	// state is the place of a column that says whether the attempt was handed in, or absent.
	state int
	// first is the place of the table's first column, which labels the rows that have no person.
	first int
}

// itemColumn is a column of answers to one item.
type itemColumn struct {
	column int
	place  int
	name   string
	// outOf is the full mark, if the header gives it, and otherwise 0.
	outOf float64
	// vouched says that columns= or the kind of export names it, so that it is an item whatever it looks like.
	vouched bool
}

func (p *plan) planWide(keyed bool) error {
	items := exportedItems(p.header, keyed)
	persons := slices.Concat(source.Persons, source.Names{{"id"}, {"response_id"}})
	if items != nil {
		persons = append(persons, accountNames...)
	}
	if err := p.find(personRole, append(persons, lastResortPersons...)); err != nil {
		return err
	}
	items, err := p.chooseItems(items)
	if err != nil {
		return err
	}
	taken := slices.Concat(p.columns, p.header.Find(p.memory.Background...))
	p.sheet = &sheetPlan{state: absent}
	for _, item := range items {
		if !slices.Contains(taken, item.column) {
			item.place = p.add(item.column)
			p.sheet.items = append(p.sheet.items, item)
		}
	}
	if p.sheet.items == nil {
		return fmt.Errorf("%s has no column left for an item; its columns are %s", p.name, p.header)
	}
	if states := p.header.Usual(stateNames, p.columns...); states != nil {
		p.sheet.state = p.add(states[0])
	}
	p.sheet.first = slices.Index(p.columns, 0)
	if p.sheet.first == absent {
		p.sheet.first = p.add(0)
	}
	return nil
}

// chooseItems applies columns= and ignore=. Without columns=, the items are
// the exported ones if there are any, and otherwise all the columns.
func (p *plan) chooseItems(exported []itemColumn) ([]itemColumn, error) {
	all := make([]itemColumn, len(p.header))
	for column, name := range p.header {
		all[column] = itemColumn{column: column, name: name}
	}
	for _, item := range exported {
		all[item.column] = item
	}
	only, err := p.matching(columnsOption, all)
	if err != nil {
		return nil, err
	}
	ignored, err := p.matching(ignoreOption, all)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, pattern := range columnsOption.Get(p.Values) {
		listed[strings.ToLower(pattern)] = true
	}
	// A pattern that matches exported items means those, and not their neighbours too.
	onlyExported := exported != nil && len(only) == 0 ||
		slices.ContainsFunc(exported, func(item itemColumn) bool { return only[item.column] })
	var items []itemColumn
	for _, item := range all {
		item.vouched = item.vouched || listed[strings.ToLower(source.Pattern(item.name))]
		if (only[item.column] || len(only) == 0) && !ignored[item.column] && (item.vouched || !onlyExported) {
			items = append(items, item)
		}
	}
	return items, nil
}

// matching returns the columns that an option's patterns select, by their own names or by their items'.
func (p *plan) matching(patterns option.Handle[[]string], all []itemColumn) (map[int]bool, error) {
	names := make(source.Header, len(all))
	for column, item := range all {
		names[column] = item.name
	}
	selected := map[int]bool{}
	for _, pattern := range patterns.Get(p.Values) {
		found := names.Glob(pattern)
		if found == nil {
			found = p.header.Glob(pattern)
		}
		if found == nil && !p.recalled(patterns.Spec) {
			return nil, p.matchesNothing(patterns.Key, pattern)
		}
		for _, column := range found {
			selected[column] = true
		}
	}
	return selected, nil
}

// The headers by which exports mark their columns of scores.
var (
	// Moodle heads a question with its full mark: Q. 1 /2.00.
	moodleHeader = lazyPattern(`\d /(\d+[.,]\d+)$`)
	// Canvas has a column of answers, 501: Text, and then one that is headed only
	// by its points. SQLite or an import numbers the repeats: 1.0, 1.0:1, 1.0_2.
	canvasQuestion = lazyPattern(`^\d+: `)
	canvasPoints   = lazyPattern(`^(\d+(?:[.,]\d+)?)(?:[_:.]\d+)?$`)
	// Google and Microsoft Forms follow each question with one column for its score and one for feedback.
	formsHeader = lazyPattern(`(?i)\[(?:Score|得分|分数)\]$|^Points - `)
	// ZipGrade gives each question its answer, its key and its points: Stu1, PriKey1, Points1.
	zipGradeHeaders = lazyPattern(`^Stu\d+\nPriKey\d+\nPoints\d+$`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// exportedItems returns the items of a header that a known platform wrote, or
// nil. They are its columns of scores, or with a key those of raw answers.
func exportedItems(header source.Header, keyed bool) (items []itemColumn) {
	followsQuestion := func(column int) bool { return column > 0 && canvasQuestion().MatchString(header[column-1]) }
	// One such pair shows the export, and then no question is lost for an odd header of points.
	isCanvas := slices.ContainsFunc(header.Indices(), func(column int) bool {
		return followsQuestion(column) && canvasPoints().MatchString(header[column])
	})
	for column, name := range header {
		item := itemColumn{column: column, name: name, vouched: true}
		var points []string
		answers := column - 1
		switch {
		case column > 1 && strings.HasPrefix(name, "Points") &&
			zipGradeHeaders().MatchString(strings.Join(header[column-2:column+1], "\n")):
			answers = column - 2
		case isCanvas && followsQuestion(column) && !canvasQuestion().MatchString(name):
			points = canvasPoints().FindStringSubmatch(name)
			item.name = tidy(header[column-1])
		case column > 0 && formsHeader().MatchString(name):
		case moodleHeader().MatchString(name) && !keyed && !namedLikeTotal(name):
			points = moodleHeader().FindStringSubmatch(name)
		default:
			continue
		}
		if points != nil {
			item.outOf, _ = strconv.ParseFloat(strings.Replace(points[1], ",", ".", 1), 64)
			if item.outOf == 0 {
				continue // a text or a survey question, which earns nothing
			}
		}
		if keyed {
			item = itemColumn{column: answers, name: header[answers], vouched: true}
		}
		items = append(items, item)
	}
	return items
}
