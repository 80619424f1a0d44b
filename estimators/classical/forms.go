package classical

import (
	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// pooled is the sums over all forms, from which the statistics of items and test follow.
type pooled struct {
	coverage
	consistency
	weight, total float64 // Σw and Σw·total
	squares       float64 // of the total, about each form's mean
	weightFreedom float64 // the divisor that makes a variance of squares
	items         []pooledItem
}

type pooledItem struct {
	coverage
	scatter
	dropping consistency // what leaving the item out adds to the test's
}

// formSums is the raw sums over the persons of one form.
type formSums struct {
	weight, total, squares float64
	items                  []int
	byItem                 []itemSums
}

// itemSums is Σwx, Σwx² and Σwx·total. A person's x is the sum of their attempts, which pending gathers.
type itemSums struct{ x, xx, xTotal, pending float64 }

func pool(job *work.Job, data *response.Data) (*pooled, error) {
	forms, err := form.All(job, data)
	if err != nil {
		return nil, err
	}
	p := &pooled{items: make([]pooledItem, len(data.Items))}
	s := formSums{byItem: make([]itemSums, len(data.Items))}
	for _, f := range forms {
		s = formSums{items: f.Items(data, s.items), byItem: s.byItem}
		for _, person := range f {
			if err := job.Err(); err != nil {
				return nil, err
			}
			s.addPerson(data, int(person))
		}
		p.add(&s, f.Heads(data))
	}
	return p, nil
}

func (s *formSums) addPerson(data *response.Data, person int) {
	total := 0.0
	for _, cell := range data.Answers[person] {
		mark := data.Mark(cell.Item(), cell.Score())
		s.byItem[cell.Item()].pending += mark
		total += mark
	}
	w := data.Weight(person)
	s.weight += w
	s.total += w * total
	s.squares += w * total * total
	for _, item := range s.items {
		sums := &s.byItem[item]
		x := sums.pending
		sums.x += w * x
		sums.xx += w * x * x
		sums.xTotal += w * x * total
		sums.pending = 0
	}
}

// scatter follows from rest = total − x.
func (s *formSums) scatter(item int) scatter {
	sums := s.byItem[item]
	rest := s.total - sums.x
	return scatter{
		xx:       centred(sums.xx, sums.x, sums.x, s.weight),
		xRest:    centred(sums.xTotal-sums.xx, sums.x, rest, s.weight),
		restRest: max(0, centred(s.squares-2*sums.xTotal+sums.xx, rest, rest, s.weight)),
	}
}

// add takes a form's sums, and clears those of its items.
func (p *pooled) add(s *formSums, persons float64) {
	p.total += s.total
	p.addScatter(s.items, s.scatter, centred(s.squares, s.total, s.total, s.weight), s.weight, persons)
	for _, item := range s.items {
		s.byItem[item] = itemSums{}
	}
}

// addScatter takes a form by its items' scatter and its total's sum of squares.
func (p *pooled) addScatter(items []int, scatterOf func(item int) scatter, squares, weight, persons float64) {
	itemSquares := 0.0
	for _, item := range items {
		itemSquares += scatterOf(item).xx
	}
	whole := newConsistency(len(items), itemSquares, squares)
	p.addForm(persons)
	p.consistency = p.plus(1, whole)
	p.weight += weight
	p.squares += squares
	p.weightFreedom += weight * (persons - 1) / persons
	for _, item := range items {
		own := scatterOf(item)
		without := newConsistency(len(items)-1, itemSquares-own.xx, own.restRest)
		sums := &p.items[item]
		sums.addForm(persons)
		sums.add(own)
		sums.dropping = sums.dropping.plus(-1, whole).plus(1, without)
	}
}
