package reader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

func (g *gatherer) takeWide(cells *host.Cells) error {
	for row := 0; row < cells.Len(); row += len(g.columns) {
		g.rows++
		var person int32
		if g.person == absent {
			person = g.persons.index(host.Int(g.rows))
		} else if person = g.persons.at(cells, row+g.person); person == blank {
			for at := g.firstItem; at < len(g.columns); at++ {
				if v := cells.At(row + at); !host.Blank(v) {
					return fmt.Errorf("row %d of %s has %s for item '%s' and no person in %s; fill in the id, or leave the row out with WHERE", g.rows, g.name, v, g.title(at), g.title(g.person))
				}
			}
			continue
		}
		if err := cmp.Or(g.noteTraits(cells, row, person), g.takeRow(cells, row, person)); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) takeRow(cells *host.Cells, row int, person int32) (err error) {
	g.row = g.row[:0]
	for item := range len(g.columns) - g.firstItem {
		at := row + g.firstItem + item
		score := g.scorer.known(cells.Kinds[at], cells.Bits[at])
		if score == unusable || g.marker != nil {
			if score, err = g.scoreOf(cells, at, person, int32(item)); err != nil {
				return err
			}
		}
		if score >= 0 {
			g.row = append(g.row, response.NewCell(item, score))
		}
	}
	if g.clock == nil {
		for _, cell := range g.row {
			g.answers.add(person, cell)
		}
		return nil
	}
	if int(person) == len(g.leaders) {
		g.leaders = append(grown(g.leaders), leader{})
	}
	at, err := g.clock.read(cells.At(row+g.order), g.persons.ids[person])
	if l := &g.leaders[person]; l.enter(at, slices.Equal(l.cells, g.row), g.clock.last) {
		err = cmp.Or(err, g.job.Hold(4*float64(len(g.row)-len(l.cells)), "the responses"))
		l.cells = append(l.cells[:0], g.row...)
	}
	return err
}
