package reader

import (
	"cmp"
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// gatherer turns batches of rows into responses.
type gatherer struct {
	*plan
	job            *work.Job
	persons, items *interner
	scorer         *scorer
	marker         *marker // with key=
	fault          fault
	traits         []*trait
	rows, charged  int

	answers *store[response.Cell]
	// With repeats=first or last: the long layout's attempts, or each person's leading row.
	clock    *clock
	attempts *store[attempt]
	leaders  []leader
	row      []response.Cell
}

type leader struct {
	contest
	cells []response.Cell
}

func newGatherer(r Request, p *plan) (*gatherer, error) {
	codes, err := newCodes(r.Options)
	if err != nil {
		return nil, err
	}
	g := &gatherer{
		plan: p, job: r.Job, persons: newInterner(), items: newInterner(), scorer: newScorer(codes, r.Options.Int("lowest")),
		answers: newStore[response.Cell](r.Job), attempts: newStore[attempt](r.Job),
	}
	if r.Options.Has("key") {
		if g.marker, err = newMarker(r, codes); err != nil {
			return nil, err
		}
	}
	if p.order != absent {
		g.clock = &clock{column: p.title(p.order), last: r.Options.Text("repeats") == "last"}
	}
	for _, role := range []struct {
		key string
		at  int
	}{{"count", p.weight}, {"weight", p.weight}, {"group", p.group}, {"match", p.match}} {
		if r.Options.Has(role.key) {
			g.traits = append(g.traits, &trait{key: role.key, column: p.title(role.at), at: role.at})
		}
	}
	for at := p.firstItem; p.wide && at < len(p.columns); at++ {
		if int(g.items.index(host.Text(p.title(at)))) != at-p.firstItem {
			return nil, fmt.Errorf("%s has a blank or repeated column name '%s'; give each item's column a name of its own", p.name, p.title(at))
		}
	}
	return g, nil
}

func (g *gatherer) take(cells *host.Cells) (err error) {
	if g.wide {
		err = g.takeWide(cells)
	} else {
		err = g.takeLong(cells)
	}
	if len(g.items.ids) > response.MaxItems {
		return fmt.Errorf("%s has %d or more items and the limit is %d; check that the column of items is the right one", g.name, len(g.items.ids), response.MaxItems)
	}
	bytes := g.persons.bytes + g.items.bytes
	if g.marker != nil {
		bytes += 2 * g.marker.spellings.bytes // each is also kept in lower case
	}
	held := g.job.Hold(float64(bytes-g.charged), "the responses")
	g.charged = bytes
	return cmp.Or(err, g.answers.err, g.attempts.err, held)
}

func (g *gatherer) takeLong(cells *host.Cells) error {
	width, plain := len(g.columns), g.marker == nil && g.clock == nil && g.traits == nil
	kinds, bits := cells.Kinds, cells.Bits
	for row := 0; row < len(kinds); row += width {
		g.rows++
		p, i, s := row+g.person, row+g.item, row+g.score
		person, item, score := g.persons.known(kinds[p], bits[p]), g.items.known(kinds[i], bits[i]), g.scorer.known(kinds[s], bits[s])
		if !plain || int(person|item)|score < 0 {
			if person, item = g.persons.at(cells, p), g.items.at(cells, i); plain {
				score = g.scorer.at(cells, s)
			}
		}
		if plain && int(person|item)|score >= 0 {
			g.answers.add(person, response.NewCell(int(item), score))
			continue
		}
		if err := g.takeResponse(cells, row, person, item); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) takeResponse(cells *host.Cells, row int, person, item int32) error {
	if err := g.noteTraits(cells, row, person); err != nil {
		return err
	}
	if person == blank || item == blank {
		// An empty row, or one from an outer join, has a blank id and no score.
		if score, ok := Score(cells.At(row + g.score)); ok && math.IsNaN(score) {
			return nil
		}
		return fmt.Errorf("row %d of %s has person %s, item %s and score %s; fill in the blank id, or leave the row out with WHERE",
			g.rows, g.name, cells.At(row+g.person), cells.At(row+g.item), cells.At(row+g.score))
	}
	score, err := g.scoreOf(cells, row+g.score, person, item)
	if score < 0 || err != nil {
		return err
	}
	if g.clock == nil {
		g.answers.add(person, response.NewCell(int(item), score))
		return nil
	}
	at, err := g.clock.read(cells.At(row+g.order), g.persons.ids[person])
	g.attempts.add(person, attempt{response.NewCell(int(item), score), at})
	return err
}

func (g *gatherer) noteTraits(cells *host.Cells, row int, person int32) error {
	for i := 0; i < len(g.traits) && person != blank; i++ {
		if err := g.traits[i].note(cells.At(row+g.traits[i].at), person, g.persons.ids[person]); err != nil {
			return err
		}
	}
	return nil
}

// scoreOf returns a cell's score, or a number below zero if it has none.
func (g *gatherer) scoreOf(cells *host.Cells, i int, person, item int32) (int, error) {
	if g.marker != nil {
		return g.marker.mark(cells, i, item, g.items.ids)
	}
	score := g.scorer.at(cells, i)
	if score == unusable {
		g.fault.note(cells.At(i), g.persons.ids[person], g.items.ids[item])
	}
	return score, nil
}
