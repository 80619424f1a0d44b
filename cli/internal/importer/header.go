package importer

import (
	"fmt"
	"slices"
	"strings"
)

// nameColumns gives every column a name of its own, and drops those with
// neither a name nor a value.
func (j *job) nameColumns() error {
	header := j.layout.first.cells
	if err := j.refuseHeadless(); err != nil {
		return err
	}
	var kept []column
	taken := map[string]bool{}
	for i, c := range j.columns {
		c.position = i
		c.name = fmt.Sprint("column", i+1)
		given := c.name
		if j.options.Header != HeaderAbsent {
			// Spreadsheets break long names over lines.
			given = strings.Join(strings.Fields(header[i]), " ")
			if given != "" {
				c.name = given
			} else if c.filled == 0 {
				continue
			}
		}
		// A made-up name must not be one that a later column has of its own.
		isFree := func(name string) bool {
			return !taken[strings.ToLower(name)] && (name == given || !slices.ContainsFunc(header, sameName(name)))
		}
		for base, n := c.name, 2; !isFree(c.name); n++ {
			c.name = fmt.Sprint(base, "_", n)
		}
		if given == "" {
			j.note("column %d has no name, and is called %s", i+1, c.name)
		} else if c.name != given {
			j.note("column %d repeats the name %s, and is called %s", i+1, given, c.name)
		}
		if j.isSheet && c.filled == 0 && j.result.Rows > 0 {
			j.note("column %s has no values: if it holds formulas, open and save the file in a spreadsheet first",
				c.name)
		}
		taken[strings.ToLower(c.name)] = true
		kept = append(kept, c)
	}
	j.columns = kept

	for _, name := range j.options.Text {
		i := slices.IndexFunc(j.names(), sameName(name))
		if i < 0 {
			return fmt.Errorf("--text names %q, but the columns are %s", name, strings.Join(j.names(), ", "))
		}
		j.columns[i].keepText = true
	}
	return nil
}

func (j *job) names() []string {
	names := make([]string, len(j.columns))
	for i, c := range j.columns {
		names[i] = c.name
	}
	return names
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}
