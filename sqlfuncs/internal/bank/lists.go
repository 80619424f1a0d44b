package bank

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// Items reads a list of items: a JSON array, or a source with an item column or just one column.
func Items(conn host.Conn, argument string) ([]response.ID, error) {
	ids := []response.ID{}
	if strings.HasPrefix(argument, "[") && json.Valid([]byte(argument)) {
		if json.Unmarshal([]byte(argument), &ids) != nil {
			return nil, fmt.Errorf("%s is not a JSON array of item ids", host.Text(argument))
		}
		return ids, nil
	}
	s, err := source.Open(conn, argument)
	if err != nil {
		return nil, err
	}
	column, err := s.Usual(source.Items)
	if err != nil && len(s.Columns) > 1 {
		return nil, err
	}
	err = s.Each([]int{column}, func(row []host.Value) error {
		if !host.Blank(row[0]) {
			ids = append(ids, row[0])
		}
		return nil
	})
	return ids, err
}

// Hierarchy reads a table of (attribute, requires).
func Hierarchy(conn host.Conn, argument string) (links []cdm.Prerequisite, err error) {
	s, err := source.Open(conn, argument)
	if err != nil {
		return nil, err
	}
	attribute, err := s.One(attributeColumns...)
	if err != nil {
		return nil, err
	}
	requires, err := s.One("requires")
	if err != nil {
		return nil, err
	}
	err = s.Each([]int{attribute, requires}, func(row []host.Value) error {
		if !host.Blank(row[1]) {
			links = append(links, cdm.Prerequisite{
				Attribute: strings.TrimSpace(row[0].Key()),
				Requires:  strings.TrimSpace(row[1].Key()),
			})
		}
		return nil
	})
	return links, err
}
