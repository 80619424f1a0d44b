package reader

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// history is one person's answers with their occasions. Raters is nil without rater=.
type history struct {
	cells   []response.Cell
	moments []moment
	raters  []int32
}

func historyOf(data *response.Data, moments [][]moment, person int) history {
	h := history{cells: data.Answers[person]}
	if moments != nil {
		h.moments = moments[person]
	}
	if data.RatedBy != nil {
		h.raters = data.RatedBy[person]
	}
	return h
}

// rearrange makes a person's answers those at some indices, in that order.
func rearrange(data *response.Data, moments [][]moment, person int, indices []int) {
	data.Answers[person] = selected(data.Answers[person], indices)
	moments[person] = selected(moments[person], indices)
	if data.RatedBy != nil {
		data.RatedBy[person] = selected(data.RatedBy[person], indices)
	}
}

// selected writes the elements at some indices over the start of a list, and returns that part.
func selected[T any](list []T, indices []int) []T {
	from := list
	if !slices.IsSorted(indices) {
		from = slices.Clone(list)
	}
	for to, i := range indices {
		list[to] = from[i]
	}
	return list[:len(indices):len(indices)]
}

func sortedIndices(n int, compare func(i, j int) int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, compare)
	return indices
}

// slots numbers the things of which a person may have one: items, or pairs of an item and a rater.
type slots map[[2]int32]int

func (s slots) of(item int, raters []int32, i int) int {
	if raters == nil {
		return item
	}
	pair := [2]int32{int32(item), raters[i]}
	slot, known := s[pair]
	if !known {
		slot = len(s)
		s[pair] = slot
	}
	return slot
}

// contest follows which of a person's attempts in one slot is to be kept.
type contest struct {
	person int // from 1; an entry of another person is stale
	// The leading attempt is the answers from one index to another.
	from, to int
	tied     bool // the leader cannot be told from an attempt with other scores
	blank    bool // some attempt has no place in the order
	mixed    bool // the attempts' scores differ
}

func (c *contest) enter(h history, from, to int, last bool) {
	order := h.moments[from].compare(h.moments[c.from])
	same := slices.Equal(h.cells[from:to], h.cells[c.from:c.to])
	c.blank = c.blank || h.moments[from].blank()
	c.mixed = c.mixed || !same
	if order != 0 && (order > 0) == last {
		c.from = from
		c.to = to
		c.tied = false
	}
	c.tied = c.tied || order == 0 && !same
}

func (c *contest) undecided() bool { return c.tied || c.blank && c.mixed }

// picker keeps the first or the last of each person's attempts. In the long
// layout an attempt is one answer, and in the wide layout a whole row.
type picker struct {
	wholeRows, last bool
	slots           slots
	contests        []contest
	entered, kept   []int
}

// pick returns the indices of the answers to keep, and that of one that cannot be decided, or −1.
func (p *picker) pick(h history, person int) (kept []int, undecided int) {
	p.entered = p.entered[:0]
	var abandoned map[moment]bool
	if !p.wholeRows {
		abandoned = h.abandoned()
	}
	var to int
	for from := 0; from < len(h.cells); from = to {
		to = from + 1
		item := h.cells[from].Item()
		if p.wholeRows {
			item = 0
			for to < len(h.cells) && h.moments[to].row == h.moments[from].row {
				to++
			}
		}
		if abandoned != nil && abandoned[h.moments[from].key()] {
			continue
		}
		slot := p.slots.of(item, h.raters, from)
		for slot >= len(p.contests) {
			p.contests = append(p.contests, contest{})
		}
		if c := &p.contests[slot]; c.person == person+1 {
			c.enter(h, from, to, p.last)
		} else {
			*c = contest{person: person + 1, from: from, to: to, blank: h.moments[from].blank()}
			p.entered = append(p.entered, slot)
		}
	}
	p.kept = p.kept[:0]
	for _, slot := range p.entered {
		c := &p.contests[slot]
		if c.undecided() {
			return nil, c.from
		}
		for i := c.from; i < c.to; i++ {
			p.kept = append(p.kept, i)
		}
	}
	slices.Sort(p.kept)
	return p.kept, -1
}

// key returns the moment without its row, in a form that equals itself even if it is blank.
func (m moment) key() moment {
	if m.blank() {
		return moment{row: -1}
	}
	return moment{coarse: m.coarse, fine: m.fine}
}

// abandoned returns the moments of the attempts that were opened and never
// answered: several items, all skipped, and all of which the person has elsewhere.
func (h history) abandoned() map[moment]bool {
	isSkipped := func(cell response.Cell) bool { return cell.Score() == skipped }
	if !slices.ContainsFunc(h.cells, isSkipped) {
		return nil
	}
	sizes := map[moment]int{}
	answered := map[moment]bool{}
	for i, cell := range h.cells {
		sizes[h.moments[i].key()]++
		if !isSkipped(cell) {
			answered[h.moments[i].key()] = true
		}
	}
	abandoned := map[moment]bool{}
	for at, size := range sizes {
		abandoned[at] = size > 1 && !answered[at]
	}
	elsewhere := map[int]bool{}
	for i, cell := range h.cells {
		elsewhere[cell.Item()] = elsewhere[cell.Item()] || !abandoned[h.moments[i].key()]
	}
	for i, cell := range h.cells {
		if !elsewhere[cell.Item()] {
			delete(abandoned, h.moments[i].key())
		}
	}
	return abandoned
}

// pickAttempts applies repeats=first or repeats=last.
func (g *gatherer) pickAttempts(data *response.Data, moments [][]moment) error {
	p := picker{wholeRows: g.wide != nil, last: repeatsOption.Get(g.Values) == keepLast, slots: slots{}}
	who := ""
	faulty := 0
	for person := range data.Answers {
		if err := g.request.Job.Err(); err != nil {
			return err
		}
		h := historyOf(data, moments, person)
		kept, undecided := p.pick(h, person)
		if undecided < 0 {
			rearrange(data, moments, person, kept)
			continue
		}
		if faulty == 0 {
			who = "person " + data.Persons[person].String()
			if !p.wholeRows {
				who += " on item " + data.Items[h.cells[undecided].Item()].String()
			}
		}
		faulty++
	}
	if faulty > 0 {
		return g.clock.unusable(faultf("%s has attempts with different scores that tie, or are blank, in order=%s (%s)",
			who, g.clock.column, response.RowsLike(faulty)))
	}
	return nil
}

// sequence puts each person's answers in order. Those that tie stay in the order of their rows.
func (g *gatherer) sequence(data *response.Data, moments [][]moment) error {
	if err := g.request.Job.Hold(8*float64(g.answers.size), "the order of the responses"); err != nil {
		return err
	}
	data.Order = make([][]float64, len(moments))
	for person, own := range moments {
		if err := g.request.Job.Err(); err != nil {
			return err
		}
		if i := slices.IndexFunc(own, moment.blank); i >= 0 {
			return fmt.Errorf("row %d of %s, an answer of person %s, is blank in order=%s; "+
				"fill it in, or leave the row out with WHERE", own[i].row, g.name, data.Persons[person], g.clock.column)
		}
		if !slices.IsSortedFunc(own, moment.compare) {
			byMoment := func(i, j int) int { return own[i].compare(own[j]) }
			rearrange(data, moments, person, sortedIndices(len(own), byMoment))
		}
		data.Order[person] = make([]float64, len(own))
		for i, m := range own {
			data.Order[person][i] = g.clock.seconds(m)
		}
	}
	if g.clock.date != host.Null {
		data.Times = data.Order
	}
	return nil
}
