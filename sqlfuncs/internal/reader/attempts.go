package reader

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// moment is an attempt's place in order. Fine keeps what a float64 cannot: the
// last digits of a long integer, or nanoseconds. Coarse is NaN for a blank.
type moment struct {
	coarse float64
	fine   int32
}

// clock reads the column of order=.
type clock struct {
	column         string
	last           bool
	layout         int
	numbers, dates host.Value // the first of each
}

var isoLayouts = []string{
	"2006-01-02 15:04:05", "2006-01-02", "2006-01-02 15:04",
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07",
	"2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 UTC",
}

func (c *clock) read(v, person host.Value) (moment, error) {
	if host.Blank(v) {
		return moment{coarse: math.NaN()}, nil
	}
	m, first := moment{}, &c.numbers
	if date, ok := c.date(v); ok {
		m, first = moment{float64(date.Unix()), int32(date.Nanosecond())}, &c.dates
	} else if m.coarse, ok = host.Number(v); !ok {
		return m, fmt.Errorf("order=%s holds %s for person %s, which is neither a number nor an ISO date such as 2024-03-01 14:30; convert it in a query", c.column, v, person)
	} else if n, whole := v.Whole(); whole && math.Abs(m.coarse) < 1<<63 {
		m.fine = int32(n - int64(m.coarse))
	}
	if first.Kind == response.None {
		*first = host.Own(v)
	}
	if c.numbers.Kind != response.None && c.dates.Kind != response.None {
		return m, fmt.Errorf("order=%s holds both the number %s and the date %s, which cannot be compared; convert one kind in a query", c.column, c.numbers, c.dates)
	}
	return m, nil
}

func (c *clock) date(v host.Value) (time.Time, bool) {
	text := strings.TrimSpace(v.Text)
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}, false
	}
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == 'T' {
		text = strings.Replace(text, "T", " ", 1)
	}
	for range isoLayouts {
		if date, err := time.Parse(isoLayouts[c.layout], text); err == nil {
			return date, true
		}
		c.layout = (c.layout + 1) % len(isoLayouts)
	}
	return time.Time{}, false
}

// contest follows which of several attempts is to be kept.
type contest struct {
	at      moment
	entered bool
	tied    bool // the leader cannot be told from an attempt with other scores
	blank   bool // some attempt has no place in the order
	mixed   bool // the attempts' scores differ
}

// enter reports whether an attempt takes the lead. Same says that it has the leader's scores.
func (c *contest) enter(at moment, same, last bool) bool {
	order := cmp.Or(cmp.Compare(at.coarse, c.at.coarse), cmp.Compare(at.fine, c.at.fine))
	c.blank, c.mixed = c.blank || math.IsNaN(at.coarse), c.mixed || c.entered && !same
	if !c.entered || order != 0 && (order > 0) == last {
		c.at, c.entered, c.tied = at, true, false
		return true
	}
	c.tied = c.tied || order == 0 && !same
	return false
}

func (c *contest) undecided() bool { return c.tied || c.blank && c.mixed }

func (c *clock) undecided(who string, count int) error {
	return fmt.Errorf("%s has attempts with different scores that tie, or are blank, in order=%s (%s); give an order= that tells them apart, such as rowid",
		who, c.column, response.RowsLike(count))
}

// attempt is an answer in the long layout, under repeats=first or last.
type attempt struct {
	cell response.Cell
	at   moment
}

// pick keeps one attempt at each item for each person.
func (c *clock) pick(data *response.Data, attempts [][]attempt) error {
	type entry struct {
		contest
		person, position int
	}
	entries, undecided, who := make([]entry, len(data.Items)), 0, ""
	data.Answers = make([][]response.Cell, len(attempts))
	for person, own := range attempts {
		kept := make([]response.Cell, 0, len(own))
		for _, a := range own {
			e := &entries[a.cell.Item()]
			if !e.entered || e.person != person {
				*e, kept = entry{person: person, position: len(kept)}, append(kept, a.cell)
			}
			if e.enter(a.at, a.cell == kept[e.position], c.last) {
				kept[e.position] = a.cell
			}
		}
		for _, cell := range kept {
			if entries[cell.Item()].undecided() {
				if undecided++; undecided == 1 {
					who = fmt.Sprintf("person %s on item %s", data.Persons[person], data.Items[cell.Item()])
				}
			}
		}
		data.Answers[person] = kept
	}
	if undecided > 0 {
		return c.undecided(who, undecided)
	}
	return nil
}

// repeated words the error for data in which somebody answered an item twice.
func repeated(data *response.Data) error {
	seenBy, count, first := make([]int, len(data.Items)), 0, ""
	for person, answers := range data.Answers {
		for _, cell := range answers {
			if seenBy[cell.Item()] == person+1 {
				if count++; count == 1 {
					first = fmt.Sprintf("person %s answered item %s", data.Persons[person], data.Items[cell.Item()])
				}
			}
			seenBy[cell.Item()] = person + 1
		}
	}
	return fmt.Errorf("%s more than once (%s); keep one attempt with 'repeats=first' or 'repeats=last' and 'order=COLUMN', or count every one with 'repeats=all'",
		first, response.RowsLike(count))
}
