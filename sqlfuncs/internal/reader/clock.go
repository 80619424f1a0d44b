package reader

import (
	"cmp"
	"math"
	"time"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/date"
)

// moment is an attempt's place in order.
type moment struct {
	// coarse is a number or a time in seconds, and NaN for a blank. Fine keeps
	// what a float64 cannot: the last digits of a long integer, or nanoseconds.
	coarse float64
	fine   int32
	// row is the number of the row that it came in.
	row int32
}

func (m moment) blank() bool { return math.IsNaN(m.coarse) }

func (m moment) compare(other moment) int {
	return cmp.Or(cmp.Compare(m.coarse, other.coarse), cmp.Compare(m.fine, other.fine))
}

// clock reads the column of order=.
type clock struct {
	plan   *plan
	column string
	parser date.Parser
	// The first value of each kind. DayFirst and monthFirst are dates that can be read in only that way.
	number, date, dayFirst, monthFirst host.Value
	// twoWays holds the dates that can be read in two ways. They are taken with
	// the day first, and by their seconds it gives the same with the month first.
	twoWays   map[float64]float64
	ambiguous host.Value
	// Rows mostly repeat the last date.
	lastText   string
	lastMoment moment
}

func newClock(p *plan) *clock {
	return &clock{plan: p, column: p.title(p.place(orderRole)), twoWays: map[float64]float64{}}
}

func (c *clock) read(v, person host.Value) (moment, error) {
	if v.Kind == response.Text && v.Text == c.lastText && v.Text != "" {
		return c.lastMoment, nil
	}
	if x, isNumber := host.Number(v); isNumber {
		m := moment{coarse: x}
		if n, whole := v.Whole(); whole && math.Abs(x) < 1<<63 {
			m.fine = int32(n - int64(x))
		}
		noteFirst(&c.number, v)
		return m, nil
	}
	if isNobody(v) || isDash(v.Text) {
		return moment{coarse: math.NaN()}, nil
	}
	readings, isDate := c.parser.Parse(v.Text)
	if !isDate {
		return moment{}, c.unusable(faultf("order=%s holds %s for person %s, "+
			"which is neither a number nor a date such as 2024-03-01 14:30", c.column, v, person))
	}
	c.lastText = host.Own(v).Text
	c.lastMoment = c.readDate(v, readings)
	return c.lastMoment, nil
}

func noteFirst(first *host.Value, v host.Value) {
	if first.Kind == response.None {
		*first = host.Own(v)
	}
}

func (c *clock) readDate(v host.Value, readings date.Readings) moment {
	noteFirst(&c.date, v)
	at := readings.DayFirst
	switch {
	case readings.DayFirst.IsZero():
		noteFirst(&c.monthFirst, v)
		at = readings.MonthFirst
	case readings.MonthFirst.IsZero():
		noteFirst(&c.dayFirst, v)
	case !readings.DayFirst.Equal(readings.MonthFirst):
		noteFirst(&c.ambiguous, v)
		c.twoWays[float64(at.Unix())] = float64(readings.MonthFirst.Unix())
		// The sign marks it, since a date in words may fall on the same second.
		return moment{coarse: float64(at.Unix()), fine: -1 - int32(at.Nanosecond())}
	}
	return moment{coarse: float64(at.Unix()), fine: int32(at.Nanosecond())}
}

// unusable adds to an error about the column the advice to take another.
func (c *clock) unusable(f *fault) error {
	if other := c.plan.likelyOrder(c.column); other != "" {
		f = f.mend("the attempts stand in order", setting{orderOption.Key, other})
		return f.advise("otherwise make a column that orders them in a query")
	}
	return f.advise("make a column that orders the attempts in a query")
}

// settle checks the column as a whole, and decides how its dates are read.
func (c *clock) settle(moments [][]moment, exact bool) error {
	none := host.Null
	switch {
	case c.number != none && c.date != none:
		return c.unusable(faultf("order=%s holds both the number %s and the date %s, which cannot be compared",
			c.column, c.number, c.date))
	case c.dayFirst != none && c.monthFirst != none:
		return c.unusable(faultf("order=%s holds both %s, with the day first, and %s, with the month first",
			c.column, c.dayFirst, c.monthFirst))
	case c.ambiguous == none:
		return nil
	}
	swap := c.monthFirst != none || c.dayFirst == none && datesOption.Get(c.plan.Values) == monthFirst
	told := c.dayFirst != none || c.monthFirst != none || datesOption.Given(c.plan.Values)
	if !told && (exact || c.orderDependsOnReading(moments)) {
		return faultf("order=%s holds dates such as %s, and none shows whether the day or the month comes first",
			c.column, c.ambiguous).advise("add dates=dmy if it is the day, or dates=mdy if it is the month")
	}
	for _, own := range moments {
		for i, m := range own {
			own[i] = c.resolve(m, swap)
		}
	}
	return nil
}

func (c *clock) resolve(m moment, monthFirst bool) moment {
	if m.fine >= 0 {
		return m
	}
	m.fine = -1 - m.fine
	if monthFirst {
		m.coarse = c.twoWays[m.coarse]
	}
	return m
}

// orderDependsOnReading reports whether some person's attempts would come in another order with the month first.
func (c *clock) orderDependsOnReading(moments [][]moment) bool {
	for _, own := range moments {
		order := sortedIndices(len(own), func(i, j int) int {
			return c.resolve(own[i], false).compare(c.resolve(own[j], false))
		})
		for k := 1; k < len(order); k++ {
			if c.resolve(own[order[k-1]], true).compare(c.resolve(own[order[k]], true)) > 0 {
				return true
			}
		}
	}
	return false
}

// seconds returns a moment as one number.
func (c *clock) seconds(m moment) float64 {
	if c.date == host.Null {
		return m.coarse
	}
	return m.coarse + float64(m.fine)/float64(time.Second)
}
