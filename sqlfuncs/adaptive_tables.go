package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/bank"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// selectionTable is a table that an option of psyql_next names. It is read while the
// connection is at hand, and applied once the model and the persons are known.
type selectionTable struct {
	key   string
	apply applyTable
}

type applyTable func(*model.Matched, *assess.Selection) error

func readSelectionTables(c *function.Call) (tables []selectionTable, _ error) {
	for _, kind := range []struct {
		handle option.Handle[string]
		read   func(c *function.Call, argument string) (applyTable, error)
	}{
		{eligibleHandle, readEligible},
		{blueprintHandle, readBlueprint},
		{exposureHandle, readExposure},
		{prerequisitesHandle, readPrerequisites},
	} {
		if !kind.handle.Given(c.Options) {
			continue
		}
		apply, err := kind.read(c, kind.handle.Get(c.Options))
		if err != nil {
			return nil, fmt.Errorf("%s=: %w", kind.handle.Key, err)
		}
		tables = append(tables, selectionTable{kind.handle.Key, apply})
	}
	return tables, nil
}

// personColumnHandle reads the reader's option, since a table of persons may name them as the responses do.
var personColumnHandle = option.NewText("person", "COLUMN", "")

func readEligible(c *function.Call, argument string) (applyTable, error) {
	lists, err := bank.Eligible(c.Conn, argument, personColumnHandle.Get(c.Options))
	return lists.Apply, err
}

func readBlueprint(c *function.Call, argument string) (applyTable, error) {
	rows, err := bank.Blueprint(c.Conn, argument)
	return func(matched *model.Matched, selection *assess.Selection) (err error) {
		selection.Blueprint, err = assess.NewBlueprint(matched.Model.Catalog(), rows)
		return err
	}, err
}

func readExposure(c *function.Call, argument string) (applyTable, error) {
	earlier, err := bank.Exposure(c.Conn, argument, personColumnHandle.Get(c.Options))
	return func(matched *model.Matched, selection *assess.Selection) error {
		return earlier.Apply(matched.Model.Catalog(), selection.Exposure)
	}, err
}

func readPrerequisites(c *function.Call, argument string) (applyTable, error) {
	links, err := bank.Hierarchy(c.Conn, argument)
	return func(matched *model.Matched, selection *assess.Selection) error {
		for _, link := range links {
			if err := selection.Study.Require(matched.Model.Catalog(), link.Attribute, link.Requires); err != nil {
				return err
			}
		}
		return nil
	}, err
}
