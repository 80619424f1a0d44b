package importer

import (
	"fmt"
	"regexp"
	"slices"
)

// personHeader matches the usual names of a column of persons.
var personHeader = regexp.MustCompile(`(?i)^(.*[^a-z])?(id|name|person|student|user|subject|examinee)(_?id)?$|学号|姓名`)

// fewestIDs is more values than the answers to one item take.
const fewestIDs = 11

// lacksFirstName reports whether the header is one cell shorter than every row because the first column has no name,
// which is how R's write.table writes row names. It is an error if the unnamed column may be another.
func (j *job) lacksFirstName(header record, body []record) (bool, error) {
	if j.options.RowNames {
		return true, nil
	}
	width := len(header.cells) + 1
	differs := func(r record) bool { return len(r.cells) != width }
	fillsLast := func(r record) bool { return extent(r.cells) == width }
	if j.isSheet || slices.ContainsFunc(body, differs) || !slices.ContainsFunc(body, fillsLast) {
		return false, nil
	}
	firstValues, _ := countValues(body, 0)
	secondValues, secondRuns := countValues(body, 1)
	// A name such as id would move to the second column, which must then hold ids: many, or each in one run of rows.
	secondHoldsIDs := secondValues >= fewestIDs || secondValues == secondRuns
	if firstValues == len(body) && (secondHoldsIDs || !personHeader.MatchString(header.cells[0])) {
		return true, nil
	}
	return false, fmt.Errorf("%s has %s but every row below it has %d: "+
		"add the missing name, or give --row-names if it is the first column's",
		j.place(header.line), plural(width-1, "name"), width)
}

// countValues counts the distinct values in a column, and its runs of equal ones.
func countValues(rows []record, column int) (values, runs int) {
	seen := map[string]bool{}
	for i, r := range rows {
		seen[r.cells[column]] = true
		if i == 0 || r.cells[column] != rows[i-1].cells[column] {
			runs++
		}
	}
	return len(seen), runs
}
