package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// addRankings lists the hardest, the easiest and the worst fitting items.
func (p *testPage) addRankings() {
	judged := those(p.items, func(it *item) bool { return it.judged() && !math.IsNaN(it.Share) })
	if len(judged) <= mostRanked {
		return
	}
	// Shares of different people cannot be compared, and a model's difficulties can.
	note := p.Say("extremes.by_share")
	hardness := func(it *item) float64 { return -it.Share }
	if placed := those(judged, (*item).placed); !p.test.SameItems() && len(placed) > mostRanked {
		judged = placed
		note = p.Say("extremes.by_difficulty")
		hardness = func(it *item) float64 { return it.Difficulty }
	}
	byShare := func(it *item) ranked { return ranked{it.Name, it.Anchor, words.Percent(it.Share), it.Share} }
	rankings := []ranking{
		{p.Say("extremes.hardest"), each(highest(judged, hardness), byShare)},
		{p.Say("extremes.easiest"), each(highest(judged, func(it *item) float64 { return -hardness(it) }), byShare)},
	}
	// Where only some items are thin, theirs would be the largest misfits by chance.
	least := min(response.FewResponsesBelow, p.test.Persons/2)
	misfitting := those(p.items, func(it *item) bool {
		return it.misfit() > 0 && (it.N >= least || it.flags.Has(response.Misfit))
	})
	if worst := highest(misfitting, (*item).misfit); len(worst) > 0 {
		// A full bar is twice the misfit at which an item is flagged.
		const fullBar = 0.1
		rankings = append(rankings, ranking{p.Say("extremes.worst"), each(worst, func(it *item) ranked {
			return ranked{it.Name, it.Anchor, words.Number(it.misfit(), 3), it.misfit() / fullBar}
		})})
	}
	p.begin("extremes", note)
	p.add("rankings", rankings)
}

// highest returns the few items on which a figure is highest.
func highest(items []*item, figure func(*item) float64) []*item {
	descending := func(a, b *item) int { return compareFigures(figure(b), figure(a)) }
	return head(slices.SortedStableFunc(slices.Values(items), descending), mostRanked)
}

func (p *testPage) shareTitle() string {
	if slices.ContainsFunc(p.items, func(it *item) bool { return it.top > 1 }) {
		return p.Say("column.points")
	}
	return p.Say("column.right")
}

func (p *testPage) addTable() {
	notes := []string{p.Say("table.sorting"), p.Say("table.correlation")}
	if slices.ContainsFunc(p.items, func(it *item) bool { return !math.IsNaN(it.misfit()) }) {
		notes = append(notes, p.Say("table.fit"))
	}
	if slices.ContainsFunc(p.items, func(it *item) bool { return !math.IsNaN(it.Slip) }) {
		notes = append(notes, p.Say("table.guess_slip"))
	}
	if len(p.items) > mostRows {
		notes = append(notes, p.Say("table.more", mostRows, len(p.items)))
	}
	number := func(title string, decimals int, figure func(*item) float64) table.Column[*item] {
		return table.Figures(title, func(it *item) table.Cell { return table.Number(figure(it), decimals) })
	}
	percent := func(title string, figure func(*item) float64) table.Column[*item] {
		return table.Figures(title, func(it *item) table.Cell { return table.Percent(figure(it)) })
	}
	p.begin("table", p.Sentences(notes...))
	p.add("table", table.New("items", head(p.items, mostRows),
		table.Prose(p.Say("column.item"), func(it *item) table.Cell {
			return table.Cell{Text: it.Name, Key: float64(it.place), Anchor: it.Anchor}
		}),
		table.Figures(p.Say("column.answers"), func(it *item) table.Cell { return table.Count(it.N) }),
		percent(p.shareTitle(), func(it *item) float64 { return it.Share }),
		number("r", 2, func(it *item) float64 { return it.RRest }),
		number(p.Say("column.difficulty"), p.decimals, func(it *item) float64 { return it.Difficulty }),
		number(p.Say("column.discrimination"), p.slopeDecimals, func(it *item) float64 { return it.Discrimination }),
		percent(p.Say("column.guess"), func(it *item) float64 { return it.Guess }),
		percent(p.Say("column.slip"), func(it *item) float64 { return it.Slip }),
		number(p.Say("column.misfit"), 3, (*item).misfit),
		number("Infit", 2, func(it *item) float64 { return it.fit.Infit }),
		number("Outfit", 2, func(it *item) float64 { return it.fit.Outfit }),
		table.Prose(p.Say("column.measures"), func(it *item) table.Cell { return table.Text(it.Skills) }),
		table.Prose(p.Say("column.flags"), (*item).flagCell),
	))
}

// addQMatrix draws the skills that each item needs. Past these limits the table of items says it better.
func (p *testPage) addQMatrix() {
	const (
		mostSkills = 42
		mostItems  = 300
	)
	items := those(p.items, func(it *item) bool { return it.bank >= 0 })
	if len(p.dimensionNames) > mostSkills || len(items) > mostItems {
		return
	}
	slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.bank, b.bank) })
	p.begin("qmatrix", "")
	p.add("grids", table.Grids(p.Say("column.item"), each(items, func(it *item) string { return it.Name }),
		p.dimensionNames,
		func(row, skill int) table.Mark {
			if slices.Contains(p.catalog.Measures[items[row].bank], skill) {
				return table.Mark{Symbol: "●", Style: "needs"}
			}
			return table.Mark{}
		}))
}
