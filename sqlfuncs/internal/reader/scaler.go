package reader

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// scale is the categories of one item.
type scale struct {
	// marks holds that of each category as the source writes it, rising, and counted from the lowest code.
	marks []float64
	// reversed says that the highest mark is the lowest category.
	reversed bool
	// fullOnly says that there are two categories, and that any mark short of the second is in the first.
	fullOnly bool
}

// category returns the category of a mark, or −1 if it has none.
func (s scale) category(mark float64) int {
	last := len(s.marks) - 1
	category, found := slices.BinarySearch(s.marks, mark)
	switch {
	case s.fullOnly && mark < s.marks[last]:
		category = 0
	case !found:
		return -1
	}
	if s.reversed {
		return last - category
	}
	return category
}

// worth returns what each category counts in a total.
func (s scale) worth() []float64 {
	if s.fullOnly {
		return upTo(0, 1)
	}
	worth := slices.Clone(s.marks)
	if s.reversed {
		slices.Reverse(worth)
		for i := range worth {
			worth[i] = rounded(s.marks[len(worth)-1] - worth[i])
		}
	}
	return worth
}

// upTo returns the whole marks from one to another.
func upTo(from, to float64) (marks []float64) {
	for mark := from; mark <= to; mark++ {
		marks = append(marks, mark)
	}
	return marks
}

// countsFromZero reports whether marks are 0, 1, 2 and so on.
func countsFromZero(marks []float64) bool {
	for i, mark := range marks {
		if mark != float64(i) {
			return false
		}
	}
	return true
}

// observed is the marks that persons have on one item.
type observed struct {
	item int
	// The marks rise. Each has a symbol and a number of answers. Skipped items are not among them.
	marks   []float64
	symbols []int
	counts  []float64
	skipped bool
	// known is the model's index of the item, or −1.
	known int
}

func (o *observed) top() float64 { return o.marks[len(o.marks)-1] }

// scaler gives each item of scores its scale.
type scaler struct {
	*gatherer
	data *response.Data
	// all has the items that somebody answered with a mark, and fresh those of them that the model lacks.
	all, fresh []*observed
	reversed   map[int]bool
	// codings holds the marks that the model remembers, by the item's key.
	codings map[string][]float64
	// The answers of someMarkIs and hasPoints, which each take a pass over the items.
	realMarks map[float64]bool
	points    *bool
}

func newScaler(g *gatherer, data *response.Data) (*scaler, error) {
	s := &scaler{
		gatherer: g, data: data,
		reversed: map[int]bool{}, codings: map[string][]float64{}, realMarks: map[float64]bool{},
	}
	for _, coding := range g.memory.Shifted(0).Items {
		s.codings[coding.Item.Key()] = coding.Codes
	}
	if !reverseOption.Given(g.Values) {
		return s, nil
	}
	names := make(source.Header, len(data.Items))
	for item, id := range data.Items {
		names[item] = id.Key()
	}
	for _, pattern := range reverseOption.Get(g.Values) {
		found := names.Glob(pattern)
		// A few persons may have answered none of a model's reversed items.
		if found == nil && !g.recalled(reverseOption.Spec) && !s.modelHas(pattern) {
			return nil, fmt.Errorf("reverse=%s matches no item; the items are %s", pattern, response.Sample(data.Items))
		}
		for _, item := range found {
			s.reversed[item] = true
		}
	}
	return s, nil
}

func (s *scaler) modelHas(pattern string) bool {
	return s.request.Model != nil && slices.ContainsFunc(s.request.Model.Catalog().IDs, func(id response.ID) bool {
		return source.Header{id.Key()}.Glob(pattern) != nil
	})
}

// allPlain reports whether every symbol is 0 or 1 and means just that, as in most large data.
func (s *scaler) allPlain() bool {
	return len(s.codings) == 0 && len(s.reversed) == 0 && len(s.scorer.dictionaries) == 0 &&
		!highestOption.Given(s.Values) && marksOption.Get(s.Values) != fullMarks &&
		!slices.ContainsFunc(s.data.Tallies, func(t response.Tally) bool { return len(t.Scores) > 2 })
}

// scale sets the data's marks and codings. It returns each item's score for
// each symbol, which is nil where the two are the same.
func (s *scaler) scale() (scores [][]int, err error) {
	if s.allPlain() {
		return nil, nil
	}
	if err := s.checkWords(); err != nil {
		return nil, err
	}
	scores = make([][]int, len(s.data.Items))
	for item, tally := range s.data.Tallies {
		if tally.Scores == nil || s.isRaw(item) {
			continue
		}
		o := s.observe(item)
		if o.known < 0 && s.request.Purpose == ToScore {
			scores[item] = make([]int, len(tally.Scores)) // the model leaves it out, whatever it holds
			continue
		}
		s.all = append(s.all, o)
		if o.known < 0 && o.marks != nil {
			s.fresh = append(s.fresh, o)
		}
	}
	test := s.surveyMarks()
	if err := s.checkMarks(test); err != nil {
		return nil, err
	}
	for _, o := range s.all {
		var own scale
		if o.known >= 0 {
			own, err = s.knownScale(o)
		} else {
			own, err = s.freshScale(o, test)
		}
		if err != nil {
			return nil, err
		}
		scores[o.item] = s.apply(o, own)
	}
	return scores, nil
}

func (s *scaler) isRaw(item int) bool { return s.marker != nil && s.marker.items[item].raw }

func (s *scaler) observe(item int) *observed {
	o := &observed{item: item, known: -1}
	if s.request.Model != nil {
		o.known = s.request.Model.Catalog().Find(s.data.Items[item])
	}
	counts := s.data.Tallies[item].Scores
	for symbol, n := range counts {
		if n > 0 && symbol == skipped {
			o.skipped = true
		} else if n > 0 && !math.IsNaN(s.scorer.entry(item, symbol).mark) {
			o.symbols = append(o.symbols, symbol)
		}
	}
	slices.SortFunc(o.symbols, func(a, b int) int {
		return cmp.Compare(s.scorer.entry(item, a).mark, s.scorer.entry(item, b).mark)
	})
	for _, symbol := range o.symbols {
		o.marks = append(o.marks, s.scorer.entry(item, symbol).mark)
		o.counts = append(o.counts, counts[symbol])
	}
	return o
}

// outOf returns an item's full mark if the source states it, and otherwise 0.
func (s *scaler) outOf(item int) float64 {
	if item < len(s.scorer.dictionaries) {
		return s.scorer.dictionaries[item].outOf
	}
	return 0
}

// apply records an item's scale in the data, and returns the score of each symbol, or nil if they are the same.
func (s *scaler) apply(o *observed, own scale) []int {
	id := s.data.Items[o.item]
	symbols := len(s.data.Tallies[o.item].Scores)
	isPlain := countsFromZero(own.marks) && !own.reversed && !own.fullOnly
	if !isPlain {
		codes := slices.Clone(own.marks)
		for i := range codes {
			codes[i] = rounded(codes[i] + float64(s.data.Lowest))
		}
		if own.reversed {
			slices.Reverse(codes)
		}
		s.data.Reading.Items = append(s.data.Reading.Items, response.Coding{Item: id, Codes: codes})
	}
	if isPlain && symbols <= wholeMarks {
		// Categories above the highest mark given would otherwise be lost.
		if o.known < 0 && symbols < len(own.marks) {
			setMarks(s.data, o.item, own.marks)
		}
		return nil
	}
	setMarks(s.data, o.item, own.worth())
	scores := make([]int, symbols) // a skipped item keeps score 0
	for i, symbol := range o.symbols {
		scores[symbol] = own.category(o.marks[i])
	}
	return scores
}

// knownScale returns the scale of one of the model's items. It does not depend on what other persons answered.
func (s *scaler) knownScale(o *observed) (scale, error) {
	categories := s.request.Model.Catalog().Categories[o.known]
	own := scale{marks: upTo(0, float64(categories-1)), reversed: s.reversed[o.item]}
	codes := s.codings[s.data.Items[o.item].Key()]
	full := marksOption.Get(s.Values) == fullMarks && categories == 2
	switch {
	case len(codes) == categories:
		own.marks = slices.Sorted(slices.Values(codes))
		if !reverseOption.Given(s.call) {
			own.reversed = codes[0] > codes[1]
		}
	case o.marks == nil:
	case full:
		own.marks[1] = max(1, o.top(), s.outOf(o.item))
	case own.holds(o.marks):
	case categories == 2 && s.outOf(o.item) > 0:
		own.marks[1] = s.outOf(o.item)
	case s.isRescaled(o, categories):
		own.marks = evenSteps(o.top(), categories)
	}
	own.fullOnly = full
	for i, mark := range o.marks {
		if own.category(mark) < 0 {
			return own, s.noRoom(o, i, own, codes != nil)
		}
	}
	return own, nil
}

func (s scale) holds(marks []float64) bool {
	return !slices.ContainsFunc(marks, func(mark float64) bool { return s.category(mark) < 0 })
}

// evenSteps returns so many marks from 0 to top.
func evenSteps(top float64, categories int) (marks []float64) {
	for category := range categories {
		marks = append(marks, rounded(top*float64(category)/float64(categories-1)))
	}
	return marks
}

// isRescaled reports whether an item that the model has no marks for is plainly
// worth more or less than a point a step: it has every category, in even steps.
// An item on which everyone has full marks passes beside one that does.
func (s *scaler) isRescaled(o *observed, categories int) bool {
	complete := func(o *observed) bool {
		return len(o.marks) >= 2 && o.counts[len(o.counts)-1] >= 2 && o.top() != float64(len(o.marks)-1) &&
			slices.Equal(o.marks, evenSteps(o.top(), len(o.marks)))
	}
	if categories == 2 && len(o.marks) == 1 {
		return o.top() > 0 && slices.ContainsFunc(s.all, complete)
	}
	return len(o.marks) == categories && complete(o) && !s.isCode(o, categories-1)
}
