package bank

import (
	"maps"
	"strings"

	"github.com/psyql/psyql/estimators/response"
)

// codesColumn gathers what the rows of a table say about how their answers are read.
type codesColumn struct {
	reading response.Reading
	// seen holds the keys of the items that have had a row with codes.
	seen map[string]bool
}

// read takes a row's codes. A bank has one set of options, so the rows must agree on those.
func (c *codesColumn) read(r *record) {
	text := strings.TrimSpace(r.value("codes").Text)
	// Another program's column of that name may hold anything.
	if !strings.HasPrefix(text, "{") {
		return
	}
	codes, err := response.ParseRowCodes(text)
	switch {
	case err != nil:
		r.fail("%w", err)
	case c.seen == nil:
		c.seen = map[string]bool{}
		c.reading.Options = codes.Options
	case !maps.Equal(codes.Options, c.reading.Options):
		r.fail("its codes are %s, unlike those of an earlier row; leave the column out, and give the options "+
			"with each call", text)
	}
	if r.err != nil || c.seen[r.id().Key()] {
		return
	}
	c.seen[r.id().Key()] = true
	if codes.Scores != nil {
		c.reading.Items = append(c.reading.Items, response.Coding{Item: r.id(), Codes: codes.Scores})
	}
}
