package bank

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// The tables that steer the choice of items.

// ItemLists is a list of items for everyone, or one for each person.
type ItemLists struct {
	// Persons is nil if the list is everyone's.
	Persons []response.ID
	// Items holds each distinct item once.
	Items []response.ID
	// Lists has, for each of Persons, indices into Items.
	Lists [][]int32
}

// Eligible reads what [Items] does, or a table of (person, item). Person names
// a column of persons that does not have a usual name, and may be empty.
func Eligible(conn host.Conn, argument, person string) (*ItemLists, error) {
	if !strings.HasPrefix(argument, "[") {
		s, err := source.Open(conn, argument)
		if err != nil {
			return nil, err
		}
		if names := personNames(s, person); len(s.Columns) > 1 && s.Columns.Find(names...) != nil {
			return readLists(s, names)
		}
	}
	items, err := Items(conn, argument)
	return &ItemLists{Items: items}, err
}

func personNames(s *source.Source, person string) []string {
	if person != "" && s.Columns.Find(person) != nil {
		return []string{person}
	}
	return source.PersonNames
}

// readLists reads a table of (person, item). It may be as long as a log of answers.
func readLists(s *source.Source, personNames []string) (*ItemLists, error) {
	columns, err := columnsOf(s, personNames, source.ItemNames)
	if err != nil {
		return nil, err
	}
	l := &ItemLists{Persons: []response.ID{}}
	persons := response.Index{}
	items := response.Index{}
	return l, s.Scan(columns, func(cells *host.Cells) error {
		for at := 0; at < cells.Len(); at += len(columns) {
			if host.Blank(cells.At(at)) {
				return fmt.Errorf("%s has a row with no person; give each row one, or leave the column out", s.Name)
			}
			person := intern(persons, &l.Persons, cells.At(at))
			if person == len(l.Lists) {
				l.Lists = append(l.Lists, nil)
			}
			if item := cells.At(at + 1); !host.Blank(item) {
				l.Lists[person] = append(l.Lists[person], int32(intern(items, &l.Items, item)))
			}
		}
		return nil
	})
}

// intern returns the position of an id in a list, to which it is added if it is new.
func intern(index response.Index, list *[]response.ID, id response.ID) int {
	position := index.Find(id)
	if position < 0 {
		position = len(*list)
		*list = append(*list, host.Own(id))
		index[(*list)[position].Key()] = position
	}
	return position
}

// columnsOf finds one column for each list of names.
func columnsOf(s *source.Source, names ...[]string) ([]int, error) {
	columns := make([]int, len(names))
	for i := range names {
		column, err := s.One(names[i]...)
		if err != nil {
			return nil, err
		}
		columns[i] = column
	}
	return columns, nil
}

// Apply sets the eligible items of a selection. A person of the data who has no list has no eligible item.
func (l *ItemLists) Apply(matched *model.Matched, selection *assess.Selection) error {
	catalog := matched.Model.Catalog()
	all, err := catalog.Select(l.Items)
	if err != nil {
		return err
	}
	if l.Persons == nil {
		selection.Eligible = all
		return nil
	}
	inModel, _ := catalog.Locate(l.Items, "the list") // Select has checked it
	persons := matched.Data.Persons
	selection.Own = make([][]int, len(persons))
	index := response.NewIndex(persons)
	anonymous := len(persons) == 1 && persons[0].Kind == response.None
	known := 0
	for i, id := range l.Persons {
		person := index.Find(id)
		if anonymous && len(l.Persons) == 1 {
			person = 0
		}
		if person < 0 {
			continue
		}
		known++
		own := make([]int, len(l.Lists[i]))
		for k, item := range l.Lists[i] {
			own[k] = inModel[item]
		}
		slices.Sort(own)
		selection.Own[person] = slices.Compact(own)
	}
	if known == 0 && len(l.Persons) > 0 {
		return fmt.Errorf("it has lists for the persons %s, and the responses are those of %s; "+
			"spell the ids alike, or select only the column of items", response.Sample(l.Persons),
			response.Sample(persons))
	}
	return nil
}

// Blueprint reads a table of (item, area, share).
func Blueprint(conn host.Conn, argument string) (rows []assess.BlueprintRow, _ error) {
	s, err := source.Open(conn, argument)
	if err != nil {
		return nil, err
	}
	columns, err := columnsOf(s, source.ItemNames, []string{"area"}, []string{"share"})
	if err != nil {
		return nil, err
	}
	err = s.Each(columns, func(cells []host.Value) error {
		row := assess.BlueprintRow{Item: cells[0], Area: cells[1], Share: math.NaN()}
		share, isNumber := host.Number(cells[2])
		switch {
		case host.Blank(row.Area):
			return fmt.Errorf("item %s has no area; give it one, or leave it out", row.Item)
		case isNumber:
			row.Share = share
		case !host.Blank(cells[2]):
			return fmt.Errorf("the share of area %s is %s; give a number", row.Area, cells[2])
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Exposures is what earlier tests have used: the items that each person had, or each item's share of the tests.
type Exposures struct {
	ItemLists
	shares []float64 // parallel to Items
}

var (
	shareNames = []string{"exposure", "rate", "exposure_rate", "share"}
	countNames = []string{"n", "count", "given"}
	totalNames = []string{"tests", "persons", "total"}
)

// Exposure reads a log of (person, item), a table of (item, exposure) with shares, or one of (item, n, tests).
func Exposure(conn host.Conn, argument, person string) (*Exposures, error) {
	s, err := source.Open(conn, argument)
	if err != nil {
		return nil, err
	}
	has := func(names []string) bool { return s.Columns.Find(names...) != nil }
	switch names := personNames(s, person); {
	case has(names):
		lists, err := readLists(s, names)
		if err != nil {
			return nil, err
		}
		return &Exposures{ItemLists: *lists}, nil
	case has(shareNames):
		return readShares(s, source.ItemNames, shareNames)
	case has(countNames) && has(totalNames):
		return readShares(s, source.ItemNames, countNames, totalNames)
	}
	return nil, fmt.Errorf("%s has the columns %s; give a log of (person, item), each item's share of the tests so "+
		"far as (item, exposure), or its count beside the number of tests as (item, n, tests)", s.Name, s.Columns)
}

// readShares reads an item, a number, and perhaps what that is to be divided by.
func readShares(s *source.Source, names ...[]string) (*Exposures, error) {
	columns, err := columnsOf(s, names...)
	if err != nil {
		return nil, err
	}
	e := &Exposures{}
	return e, s.Each(columns, func(row []host.Value) error {
		share, valid := host.Number(row[1])
		if len(row) > 2 && share != 0 {
			tests, _ := host.Number(row[2])
			share /= tests
		}
		if !host.Blank(row[1]) && !(valid && 0 <= share && share <= 1) {
			return fmt.Errorf("item %s has the exposure %s, which is no share from 0 to 1; "+
				"give counts as (item, n, tests), with n at most tests", row[0], row[1])
		}
		e.Items = append(e.Items, row[0])
		e.shares = append(e.shares, share)
		return nil
	})
}

// Apply sets what a cap knows of earlier tests. They may have had items that the model has not.
func (e *Exposures) Apply(catalog *model.Catalog, exposure *assess.Exposure) error {
	inModel, err := catalog.Locate(e.Items, "the table")
	if err != nil {
		return err
	}
	if e.Persons == nil {
		exposure.Shares = make([]float64, len(catalog.IDs))
		for i, item := range inModel {
			if item >= 0 {
				exposure.Shares[item] = max(exposure.Shares[item], e.shares[i])
			}
		}
		return nil
	}
	exposure.Given = make(map[string][]int, len(e.Persons))
	for person, list := range e.Lists {
		items := make([]int, 0, len(list))
		for _, item := range list {
			if inModel[item] >= 0 {
				items = append(items, inModel[item])
			}
		}
		exposure.Given[e.Persons[person].Key()] = items
	}
	return nil
}
