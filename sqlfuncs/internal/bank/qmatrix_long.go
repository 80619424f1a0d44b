package bank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

func (b *qBuilder) readLong(s *source.Source) error {
	var columns []int
	for _, names := range [][]string{source.ItemNames, attributeColumns, {"value"}} {
		if column, err := s.One(names...); err == nil {
			columns = append(columns, column)
		} else if has(s, names...) || len(columns) < 2 {
			return err
		}
	}
	if len(columns) == 2 {
		if err := checkNoSwitch(s, columns); err != nil {
			return err
		}
	}
	said, spelled := map[[2]int]bool{}, map[string]string{}
	return s.Each(columns, func(row []host.Value) (err error) {
		if host.Blank(row[0]) || host.Blank(row[1]) {
			if !host.Blank(row[1]) {
				return fmt.Errorf("the attribute %s has a row with no item; fill it in, or leave the row out with WHERE", row[1])
			}
			return nil
		}
		name, yes := strings.TrimSpace(row[1].Key()), true
		if other, seen := spelled[strings.ToLower(name)]; seen && other != name {
			return fmt.Errorf("the attributes '%s' and '%s' differ only in case; spell them alike, or tell them apart", other, name)
		}
		spelled[strings.ToLower(name)] = name
		if len(row) > 2 {
			yes, err = needed(row[2], row[0], name)
		}
		pair := [2]int{b.item(row[0]), b.attribute(name)}
		if before, seen := said[pair]; seen && before != yes && err == nil {
			return fmt.Errorf("item %s has both 0 and 1 for the attribute '%s'; keep one", row[0], name)
		}
		if said[pair] = yes; yes {
			b.link(pair[0], pair[1])
		}
		return cmp.Or(err, row[1].Storable())
	})
}

// checkNoSwitch fails if another column of a long Q-matrix is all 0 and 1, with
// some 0: ignoring it would turn each row that says no into a yes.
func checkNoSwitch(s *source.Source, used []int) error {
	for column, name := range s.Columns {
		if slices.Contains(used, column) {
			continue
		}
		zeros, others := false, false
		err := s.Each([]int{column}, func(row []host.Value) error {
			yes, err := needed(row[0], host.Null, name)
			zeros, others = zeros || err == nil && !yes, others || err != nil && !host.Blank(row[0])
			return nil
		})
		if err != nil {
			return err
		}
		if zeros && !others {
			return fmt.Errorf("%s is read as rows of (item, %s), and also has the 0/1 column %s; rename that to value if it says whether the item needs the attribute, "+
				"or leave it out; if this is a wide Q-matrix, rename its column %[2]s", s.Name, s.Columns[used[1]], name)
		}
	}
	return nil
}
