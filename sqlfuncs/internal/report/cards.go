package report

import (
	"html/template"
	"slices"
	"strconv"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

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
