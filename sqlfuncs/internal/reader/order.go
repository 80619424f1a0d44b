package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/psyql/psyql/estimators/response"
)

// ItemOrder returns the items in the order that a table with no ids is taken to
// follow. That is the order of the columns. Rows have none, unless the items
// are numbered, or first come in the order of their names.
func (r *Responses) ItemOrder() ([]response.ID, error) {
	sorted := slices.SortedFunc(slices.Values(r.Items), compareNames)
	switch {
	case r.Wide || slices.Equal(sorted, r.Items):
		return r.Items, nil
	case areNumbered(sorted):
		return sorted, nil
	}
	return nil, fmt.Errorf("a table that names no items must follow their order, but the responses have them "+
		"in no clear one (%s); give that table a column item", response.Sample(r.Items))
}

// areNumbered reports whether ids end in 1, 2, 3 and so on.
func areNumbered(ids []response.ID) bool {
	for i, id := range ids {
		digits := strings.TrimPrefix(id.Key(), strings.TrimRight(ids[0].Key(), "0123456789"))
		if number, err := strconv.Atoi(digits); err != nil || number != i+1 {
			return false
		}
	}
	return true
}

// compareNames puts Q2 before Q10.
func compareNames(a, b response.ID) int {
	x := a.Key()
	y := b.Key()
	return cmp.Or(strings.Compare(stem(x), stem(y)), len(x)-len(y), strings.Compare(x, y))
}
