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

// itemSums is Σwx, Σwx² and Σwx·total. A person's x is the sum of their attempts.
type itemSums struct {
	x, xx, xTotal float64
	pending       int
}

func pool(job *work.Job, data *response.Data) (*pooled, error) {
	forms, err := form.All(job, data)
	if err != nil {
		return nil, err
	}
	p, s := &pooled{items: make([]pooledItem, len(data.Items))}, formSums{byItem: make([]itemSums, len(data.Items))}
	for _, f := range forms {
		s = formSums{items: f.Items(data, s.items), byItem: s.byItem}
		for _, person := range f {
			if err := job.Err(); err != nil {
				return nil, err
			}
			s.addPerson(data.Answers[person], data.Weight(int(person)))
		}
		p.addForm(&s, f.Heads(data))
	}
	return p, nil
}

func (s *formSums) addPerson(answers []response.Cell, w float64) {
	for _, cell := range answers {
		s.byItem[cell.Item()].pending += cell.Score()
	}
	total := float64(form.Total(answers))
	s.weight, s.total, s.squares = s.weight+w, s.total+w*total, s.squares+w*total*total
	for _, item := range s.items {
		it := &s.byItem[item]
		x := float64(it.pending)
		*it = itemSums{it.x + w*x, it.xx + w*x*x, it.xTotal + w*x*total, 0}
	}
}

func (s *formSums) scatter(item int) scatter {
	it := s.byItem[item]
	rest := s.total - it.x
	return scatter{
		xx:       centred(it.xx, it.x, it.x, s.weight),
		xRest:    centred(it.xTotal-it.xx, it.x, rest, s.weight),
		restRest: max(0, centred(s.squares-2*it.xTotal+it.xx, rest, rest, s.weight)),
	}
}

// addForm takes a form's sums, and clears those of its items.
func (p *pooled) addForm(s *formSums, persons float64) {
	squares, itemSquares := centred(s.squares, s.total, s.total, s.weight), 0.0
	for _, item := range s.items {
		itemSquares += s.scatter(item).xx
	}
	whole := newConsistency(len(s.items), itemSquares, squares)
	p.add(persons)
	p.consistency = p.plus(1, whole)
	p.weight, p.total, p.squares = p.weight+s.weight, p.total+s.total, p.squares+squares
	p.weightFreedom += s.weight * (persons - 1) / persons
	for _, item := range s.items {
		it, own := &p.items[item], s.scatter(item)
		it.coverage.add(persons)
		it.scatter.add(own)
		it.dropping = it.dropping.plus(-1, whole).plus(1, newConsistency(len(s.items)-1, itemSquares-own.xx, own.restRest))
		s.byItem[item] = itemSums{}
	}
}
