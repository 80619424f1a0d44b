package report

import (
	"html/template"
	"math"
	"slices"
	"strconv"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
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
	p.Tiles = append(p.Tiles, p.averageTile(), p.reviewTile())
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
	if p.test.Forms != 1 {
		return tile{p.Say("tile.forms"), words.Count(p.test.Forms), p.Say("tile.forms.note")}
	}
	// Marks count from 0, and the source from its lowest code.
	points := 0.0
	for item, tally := range p.data.Tallies {
		points += p.points(item) + float64(p.data.Lowest)*tally.Total()
	}
	mean := points / p.data.Respondents()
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

// addRankings lists the hardest, the easiest and the worst fitting items.
func (p *testPage) addRankings() {
	judged := those(p.items, (*item).judged)
	if len(judged) <= mostRanked {
		return
	}
	// Shares of different people cannot be compared, and a model's difficulties can.
	note := p.Say("extremes.by_share")
	hardness := func(it *item) float64 { return -it.Share }
	if placed := those(judged, (*item).placed); p.test.Forms > 1 && len(placed) > mostRanked {
		judged = placed
		note = p.Say("extremes.by_difficulty")
		hardness = func(it *item) float64 { return it.Difficulty }
	}
	byShare := func(it *item) ranked { return ranked{it.Name, it.Anchor, words.Percent(it.Share), it.Share} }
	rankings := []ranking{
		{p.Say("extremes.hardest"), each(highest(judged, hardness), byShare)},
		{p.Say("extremes.easiest"), each(highest(judged, func(it *item) float64 { return -hardness(it) }), byShare)},
	}
	misfitting := those(p.items, func(it *item) bool { return it.judged() && it.misfit() > 0 })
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

// card is an item with its pictures.
type card struct {
	*item
	Summary string
	Charts  []template.HTML
	// Patterns is the chance of success by the skills that a person has, and MorePatterns counts those left out.
	Patterns     []pattern
	MorePatterns int
	// Decimals suits the thresholds.
	Decimals int
	// Note says how to read the pictures.
	Note []string
}

// drawnCards is the cards that fit the page, and how to read them.
type drawnCards struct {
	cards []template.HTML
	notes []string
}

func (p *testPage) drawCards() (drawn drawnCards, _ error) {
	size := 0
	for i, it := range head(p.items, mostRows) {
		if size > cardBytes {
			break
		}
		it.Anchor = "i" + strconv.Itoa(i+1)
		c := &card{item: it, Summary: p.summarise(it)}
		if it.bank >= 0 {
			p.family.illustrate(c)
		}
		if it.Options != nil {
			c.Note = append(c.Note, p.Say("cards.options"))
		}
		text, err := p.render("card", c)
		if err != nil {
			return drawn, err
		}
		size += len(text)
		drawn.cards = append(drawn.cards, text)
		drawn.notes = append(drawn.notes,
			those(c.Note, func(note string) bool { return !slices.Contains(drawn.notes, note) })...)
	}
	return drawn, nil
}

func (p *testPage) summarise(it *item) string {
	summary := p.Say("card.right", words.Percent(it.Share))
	if it.top > 1 {
		summary = p.Say("card.points", words.Percent(it.Share))
	}
	summary += " · " + p.Say("count.answers", it.N)
	if it.Skills != "" {
		summary += " · " + it.Skills
	}
	return summary
}

func (p *testPage) addCards(drawn drawnCards) {
	notes := append([]string{p.Say("cards.order")}, drawn.notes...)
	if len(drawn.cards) < len(p.items) {
		notes = append(notes, p.Say("cards.more", len(drawn.cards), len(p.items)))
	}
	p.begin("items", p.Sentences(notes...))
	p.add("cards", drawn.cards)
}
