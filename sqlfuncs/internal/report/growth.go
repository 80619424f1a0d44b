package report

import (
	"html/template"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// settled is the number of answers after which a level is more the person's own
// than the population's. Before that a change shows the model learning, and not the person.
const settled = 10

// change returns how far a person's level has moved since it settled. It needs as many answers again.
func (p *person) change() (from, to estimate, known bool) {
	if len(p.history) == 0 || p.answers < 2*settled {
		return from, to, false
	}
	first := slices.IndexFunc(p.history, func(m moment) bool { return m.answers >= settled })
	return p.history[first].estimate, p.history[len(p.history)-1].estimate, true
}

// percentagePoints writes a difference between two chances.
func percentagePoints(difference float64) string { return words.Signed(100*difference, 0) }

func changeCell(pupil *person) table.Cell {
	from, to, known := pupil.change()
	if !known {
		return table.Text("")
	}
	return table.Cell{Text: percentagePoints(to.value - from.value), Key: to.value - from.value}
}

// drawHistory draws a level, with its interval, against the number of answers.
func (w *writer) drawHistory(history []moment) template.HTML {
	answers := each(history, func(m moment) float64 { return float64(m.answers) })
	plot := chart.New(chart.Small, chart.Covering(w.Say("column.answers"), 0, slices.Max(answers)),
		chart.Shares(w.Say("axis.typical")))
	plot.Band(answers, each(history, func(m moment) float64 { return m.low }),
		each(history, func(m moment) float64 { return m.high }))
	plot.Line(chart.Style(0), answers, each(history, func(m moment) float64 { return m.value }))
	return plot.SVG()
}

// addGrowth sets each pupil's level now against their early level.
func (p *classPage) addGrowth() {
	var pupils []chart.Point
	var mean float64
	rose := 0
	for _, pupil := range p.pupils {
		from, to, known := pupil.change()
		if !known {
			continue
		}
		pupils = append(pupils, chart.Point{X: from.value, Y: to.value, Name: pupil.name})
		mean += to.value - from.value
		if to.value > from.value {
			rose++
		}
	}
	if pupils == nil {
		return
	}
	plot := chart.New(chart.Large, chart.Shares(p.Say("axis.early", settled)), chart.Shares(p.Say("axis.now")))
	plot.Line(chart.Style(5), []float64{0, 1}, []float64{0, 1})
	plot.Dots("s0 faint", 3.5, head(pupils, mostPupils))

	slices.SortStableFunc(pupils, func(a, b chart.Point) int { return compareFigures(a.Y-a.X, b.Y-b.X) })
	list := func(title string, some []chart.Point) ranking {
		return ranking{title, each(some, func(pupil chart.Point) ranked {
			return ranked{Name: pupil.Name, Figure: words.Chance(pupil.X) + " → " + words.Chance(pupil.Y), Bar: pupil.Y}
		})}
	}
	few := min(mostRanked, len(pupils)/2)
	most := slices.Clone(pupils[len(pupils)-few:])
	slices.Reverse(most)

	p.begin("growth", p.Say("growth.note", settled, 2*settled))
	p.add("figures", []figure{{
		Title:   p.Say("growth.rose", rose, len(pupils), percentagePoints(mean/float64(len(pupils)))),
		Caption: p.Say("growth.caption"),
		Chart:   plot.SVG(),
	}})
	if few > 0 {
		p.add("rankings", []ranking{list(p.Say("growth.least"), pupils[:few]), list(p.Say("growth.most"), most)})
	}
}
