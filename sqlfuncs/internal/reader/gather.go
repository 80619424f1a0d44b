package reader

import (
	"cmp"
	"fmt"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// gatherer turns batches of rows into symbols, by person.
type gatherer struct {
	*plan
	request Request
	rows    int // read so far
	charged int // bytes of ids and values, held against the job's memory

	persons, items *interner
	scorer         *scorer
	marker         *marker // nil unless some items have raw answers
	traits         []*trait
	wide           *wideGatherer // nil in the long layout

	// The places of the roles in a row.
	person, item, score, order, rater int

	answers *store[response.Cell]
	// These are nil without their roles, and otherwise parallel to answers.
	moments *store[moment]
	ratedBy *store[int32]
	clock   *clock
	raters  *interner
}

func newGatherer(r Request, p *plan, key *answerKey) (*gatherer, error) {
	codes, err := newCodes(p.settings)
	if err != nil {
		return nil, err
	}
	g := &gatherer{
		plan: p, request: r,
		persons: newInterner(isNobody), items: newInterner(isNobody),
		scorer: newScorer(codes, lowestOption.Get(p.Values)),
		person: p.place(personRole), item: p.place(itemRole), score: p.place(scoreRole),
		order: p.place(orderRole), rater: p.place(raterRole),
		answers: newStore[response.Cell](r.Job),
	}
	if key != nil || r.Choices || r.Nominal != nil || r.Answers != nil {
		g.marker = newMarker(r, codes, key, p.recalled(keyOption.Spec))
	}
	if g.order != absent {
		g.moments = newStore[moment](r.Job)
		g.clock = newClock(p)
	}
	if g.rater != absent {
		g.ratedBy = newStore[int32](r.Job)
		g.raters = newInterner(isNobody)
	}
	for _, role := range roles {
		for _, place := range p.places[role] {
			if role.store != nil {
				g.traits = append(g.traits, &trait{role: role, column: p.title(place), place: place})
			}
		}
	}
	if p.sheet != nil {
		g.wide = newWideGatherer(g)
	}
	return g, nil
}

// take gathers one batch of rows.
func (g *gatherer) take(cells *host.Cells) (err error) {
	if g.wide != nil {
		err = g.wide.take(cells)
	} else {
		err = g.takeLong(cells)
	}
	if len(g.items.ids) > response.MaxItems {
		return fmt.Errorf("%s has %d or more items and the limit is %d; "+
			"check that the column of items is the right one",
			g.name, len(g.items.ids), response.MaxItems)
	}
	return cmp.Or(err, g.charge())
}

// charge holds against the job's limit what has been gathered since it last did.
func (g *gatherer) charge() error {
	const bytesPerTrait = 64 // a value, in a slice that doubles
	bytes := g.persons.bytes + g.items.bytes + g.scorer.bytes + bytesPerTrait*len(g.traits)*len(g.persons.ids)
	if g.marker != nil {
		bytes += 2 * g.marker.spellings.bytes // each is also kept in lower case
	}
	if g.raters != nil {
		bytes += g.raters.bytes
	}
	err := g.request.Job.Hold(float64(bytes-g.charged), "the responses")
	g.charged = bytes
	return cmp.Or(g.answers.failure(), g.moments.failure(), g.ratedBy.failure(), err)
}

// occasion is what the answers of one row share besides their person.
type occasion struct {
	at    moment
	rater int32
}

// occasionOf reads the order and the rater of the row that starts at a cell.
func (g *gatherer) occasionOf(cells *host.Cells, row int, person int32) (o occasion, err error) {
	if g.rater != absent {
		o.rater = g.raters.at(cells, row+g.rater)
		if o.rater == blank {
			return o, fmt.Errorf("row %d of %s has a score of person %s and %s in rater=%s; "+
				"fill in the rater, or leave the row out with WHERE",
				g.rows, g.name, g.persons.ids[person], cells.At(row+g.rater), g.title(g.rater))
		}
	}
	if g.order != absent {
		o.at, err = g.clock.read(cells.At(row+g.order), g.persons.ids[person])
		o.at.row = int32(g.rows)
	}
	return o, err
}

func (g *gatherer) keep(person int32, cell response.Cell, o occasion) {
	g.answers.add(person, cell)
	if g.moments != nil {
		g.moments.add(person, o.at)
	}
	if g.ratedBy != nil {
		g.ratedBy.add(person, o.rater)
	}
}

// noteRow takes from a row what describes its person, and whose key applies.
func (g *gatherer) noteRow(cells *host.Cells, row int, person int32) error {
	for _, t := range g.traits {
		if err := t.note(cells.At(row+t.place), person, g.persons.ids[person]); err != nil {
			return err
		}
	}
	if g.versions != nil {
		g.marker.chooseVersion(cells, row, g.versions)
	}
	return nil
}

// symbolOf returns a cell's symbol, or notGiven.
func (g *gatherer) symbolOf(cells *host.Cells, i int, item int32) (int, error) {
	if g.marker != nil {
		marked, err := g.marker.itemAt(item, g.items.ids)
		if err != nil {
			return 0, err
		}
		if marked.raw {
			return g.marker.mark(cells, i, marked)
		}
	}
	return g.scorer.at(cells, i, item), nil
}
