package reader

import (
	"fmt"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// takeLong gathers rows of one response each. Most of a fit's time passes in
// this loop, so a row of known ids and a plain score makes no call.
func (g *gatherer) takeLong(cells *host.Cells) error {
	width := len(g.columns)
	onlyScores := width == 3 && g.marker == nil
	kinds := cells.Kinds
	bits := cells.Bits
	for row := 0; row < len(kinds); row += width {
		g.rows++
		p := row + g.person
		i := row + g.item
		s := row + g.score
		person := g.persons.known(kinds[p], bits[p])
		item := g.items.known(kinds[i], bits[i])
		symbol := g.scorer.known(kinds[s], bits[s])
		if onlyScores && int(person|item)|symbol >= 0 {
			g.answers.add(person, response.NewCell(int(item), symbol))
			continue
		}
		if err := g.takeResponse(cells, row, onlyScores); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) takeResponse(cells *host.Cells, row int, onlyScores bool) error {
	if cells.Kinds[row+g.score] == response.Text && g.repeatsHeader(cells, row) {
		return nil
	}
	person := g.persons.at(cells, row+g.person)
	item := g.items.at(cells, row+g.item)
	if !onlyScores && person != blank {
		if err := g.noteRow(cells, row, person); err != nil {
			return err
		}
	}
	if person == blank || item == blank {
		return g.checkEmpty(cells, row)
	}
	symbol, err := g.symbolOf(cells, row+g.score, item)
	if symbol == notGiven || err != nil {
		return err
	}
	cell := response.NewCell(int(item), symbol)
	if onlyScores {
		g.answers.add(person, cell)
		return nil
	}
	o, err := g.occasionOf(cells, row, person)
	g.keep(person, cell, o)
	return err
}

// repeatsHeader reports whether a row is the header again, as where files were joined end to end.
func (g *gatherer) repeatsHeader(cells *host.Cells, row int) bool {
	return cells.At(row+g.score).Text == g.title(g.score) &&
		source.Bare(cells.At(row+g.item).Text) == source.Bare(g.title(g.item))
}

// checkEmpty lets a row with a blank id pass if it has no score: it is empty, or comes from an outer join.
func (g *gatherer) checkEmpty(cells *host.Cells, row int) error {
	score := cells.At(row + g.score)
	if isNobody(score) || g.scorer.meaning(score).symbol == notGiven {
		return nil
	}
	return fmt.Errorf("row %d of %s has person %s, item %s and score %s; "+
		"fill in the blank id, or leave the row out with WHERE",
		g.rows, g.name, cells.At(row+g.person), cells.At(row+g.item), score)
}
