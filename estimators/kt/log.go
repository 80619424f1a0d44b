package kt

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
)

// practiceLog is responses in order, set against a bank.
type practiceLog struct {
	*response.Data
	// inBank is the bank's index of each item of the data, or −1.
	inBank []int
	// times is parallel to the answers, in a unit of so many seconds. It is nil if their order is not one of times.
	times [][]float64
	unit  float64
}

// newPracticeLog takes as times an order of dates, or of numbers that
// are all Unix times between 1990 and 2100, in seconds or in milliseconds.
func newPracticeLog(data *response.Data, inBank []int) practiceLog {
	const earliest, latest = 631_152_000, 4_102_444_800
	p := practiceLog{Data: data, inBank: inBank, times: data.Times, unit: 1}
	if p.times != nil || data.Order == nil {
		return p
	}
	for _, unit := range []float64{1, 0.001} {
		outside := func(order []float64) bool {
			return len(order) > 0 && (order[0]*unit < earliest || order[len(order)-1]*unit > latest)
		}
		if !slices.ContainsFunc(data.Order, outside) {
			p.times = data.Order
			p.unit = unit
		}
	}
	return p
}

// check fails on a score above 1.
func (p practiceLog) check() error {
	categories := func(item int) int {
		if p.inBank[item] < 0 {
			return response.MaxCategories
		}
		return 2
	}
	return p.CheckRange(categories, "knowledge tracing", "")
}

// step brings a learner to a person's i-th answer, and sets f to its forecast. It reports false,
// and does nothing, if the bank lacks the item. Once f is looked at, [learner.observe] takes the answer in.
func (p practiceLog) step(l *learner, person, i int, f *forecast) bool {
	item := p.inBank[p.Answers[person][i].Item()]
	if item < 0 {
		return false
	}
	if p.times != nil {
		l.wait(p.unit * p.times[person][i])
	}
	l.forecast(item, f)
	return true
}

// follow takes a learner through all of a person's answers. See, unless nil, is shown the chance of each beforehand.
func (p practiceLog) follow(l *learner, person int, see func(i int, chance float64)) {
	var f forecast
	l.reset()
	for i, cell := range p.Answers[person] {
		if !p.step(l, person, i, &f) {
			continue
		}
		if see != nil {
			see(i, f.chance)
		}
		l.observe(&f, float64(cell.Score()))
	}
}
