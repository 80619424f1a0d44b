package report

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// These limits keep the page under 5 MB, whatever the size of the bank. The worst items come first.
const (
	mostReviewed = 20
	mostRanked   = 8
	mostRows     = 1500
	cardBytes    = 3_000_000
)

// testPage is the page on a test.
type testPage struct {
	*page
	test classical.Test
	// items has the worst first, and flagged counts those with a finding.
	items   []*item
	flagged int
	// The digits after the point that suit a difficulty and a discrimination.
	decimals, slopeDecimals int
}

func (w *writer) writeTest(options [][]classical.Option) (string, error) {
	analysis, err := classical.Analyse(w.job, w.data)
	if err != nil {
		return "", err
	}
	items, err := w.judgeItems(analysis, options)
	if err != nil {
		return "", err
	}
	p := &testPage{
		page:          w.newPage(analysis.Test.Persons, len(items)),
		test:          analysis.Test,
		items:         items,
		flagged:       len(those(items, func(it *item) bool { return it.Findings != nil })),
		decimals:      2,
		slopeDecimals: 2,
	}
	// Alpha comes from persons who took the same items, of whom a practice log has next to none.
	if !p.test.SameItems() && 2*p.test.Forms > p.test.Persons || !w.allOrdered() {
		p.test.Alpha = math.NaN()
	}
	// The cards come first, since the other sections link to those that there is room for.
	cards, err := p.drawCards()
	if err != nil {
		return "", err
	}
	p.addCautions()
	p.addReview()
	p.addRankings()
	if err := w.family.appraise(p); err != nil {
		return "", err
	}
	if w.allOrdered() {
		p.Tiles = append(p.Tiles, p.averageTile())
	}
	p.Tiles = append(p.Tiles, p.reviewTile())
	p.addTable()
	p.addCards(cards)
	return p.finish(p.Say("test.footer"))
}

// steadyPersons is how many bring the standard error of a correlation down to 0.1.
const steadyPersons = 100

func (p *testPage) addCautions() {
	thin := len(those(p.items, func(it *item) bool { return 0 < it.N && it.N < response.FewResponsesBelow }))
	switch {
	case p.test.Persons < leastToJudge:
		p.Cautions = append(p.Cautions, p.Say("caution.too_few_people"))
	case p.test.Persons < steadyPersons:
		p.Cautions = append(p.Cautions, p.Say("caution.few_people"))
	case thin > 0:
		p.Cautions = append(p.Cautions, p.Say("caution.thin_items", thin, response.FewResponsesBelow))
	}
}

func (p *testPage) averageTile() tile {
	if !p.test.SameItems() {
		return tile{p.Say("tile.forms"), words.Count(p.test.Forms), p.Say("tile.forms.note")}
	}
	// Marks count from 0, and the source from its lowest code.
	mean := 0.0
	for item, tally := range p.data.Tallies {
		if tally.N == 0 {
			continue
		}
		// Those who skipped an item count at the mean of those who answered it.
		takers := min(tally.Total(), p.data.Respondents())
		mean += (p.points(item) + float64(p.data.Lowest)*tally.Total()) / takers
	}
	return tile{p.Say("tile.average"), words.Number(mean, 1), p.Say("tile.average.note", words.Number(p.test.SD, 1))}
}

func (p *testPage) reviewTile() tile {
	if p.flagged == 0 && p.test.Persons < leastToJudge {
		return tile{p.Say("section.review"), words.Dash, p.Say("tile.review.unknown")}
	}
	return tile{p.Say("section.review"), words.Count(p.flagged), p.Say("tile.of", len(p.items))}
}

func (p *testPage) addReview() {
	p.begin("review", "")
	switch {
	case p.flagged > 0:
		p.add("entries", head(p.items[:p.flagged], mostReviewed))
	case slices.ContainsFunc(p.items, (*item).judged):
		p.add("paragraph", p.Say("review.none"))
	default:
		p.add("paragraph", p.Say("review.unknown"))
	}
	if p.flagged > mostReviewed {
		p.add("note", p.Say("review.more", mostReviewed, p.flagged))
	}
}
