package kt

import "github.com/psyql/psyql/estimators/response"

// practiceLog is responses in order, set against a bank.
type practiceLog struct {
	*response.Data
	// inBank is the bank's index of each item of the data, or −1.
	inBank []int
}

// check fails on a score above 1.
func (p practiceLog) check() error {
	categories := func(item int) int {
		if p.inBank[item] < 0 {
			return response.MaxCategories
		}
		return 2
	}
	return p.CheckRange(categories, "knowledge tracing", "add 'marks=full' to count only an item's top mark as right")
}

// step brings a learner to a person's i-th answer, and sets f to its forecast. It reports false,
// and does nothing, if the bank lacks the item. Once f is looked at, [learner.observe] takes the answer in.
func (p practiceLog) step(l *learner, person, i int, f *forecast) bool {
	item := p.inBank[p.Answers[person][i].Item()]
	if item < 0 {
		return false
	}
	if p.Times != nil {
		l.wait(p.Times[person][i])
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
