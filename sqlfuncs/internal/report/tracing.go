package report

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// tracing is the part of a report on a model of knowledge tracing.
type tracing struct {
	*writer
	model *kt.Model
	// whole and byItem hold the answers against their predictions. The items are the model's.
	whole  forecasts
	byItem map[int]*forecasts
}

func newTracing(w *writer) *tracing {
	t := &tracing{writer: w, model: w.matched.Model.(*kt.Model), byItem: map[int]*forecasts{}}
	for k, skill := range t.model.Skills {
		w.modelFlags |= skill.Flags & (response.NoSignal | response.NotConverged)
		if skill.Name == "" && w.catalog.Measures != nil {
			w.dimensionNames[k] = w.Say("name.no_skill")
		}
	}
	return t
}

// forecasts sums some answers by the chance that each had before it was seen, in tenths.
type forecasts [10]struct{ answers, expected, right, variance float64 }

func (f *forecasts) add(weight, p float64, score int) {
	band := &f[min(len(f)-1, int(p*float64(len(f))))]
	band.answers += weight
	band.expected += weight * p
	band.right += weight * float64(score)
	band.variance += weight * p * (1 - p)
}

// fit gives the root mean square of observed less predicted shares over the bands, and what chance makes it.
func (f *forecasts) fit() goodness.Item {
	var answers, squares, byChance, chiSquared, bands float64
	for _, band := range f {
		if band.answers > 0 {
			residual := band.right - band.expected
			answers += band.answers
			squares += residual * residual / band.answers
			byChance += band.variance / band.answers
			chiSquared += residual * residual / band.variance
			bands++
		}
	}
	fit := goodness.Item{
		RMSD:       math.Sqrt(squares / answers),
		ChanceRMSD: math.Sqrt(byChance / answers),
		Infit:      math.NaN(),
		Outfit:     math.NaN(),
	}
	// This is Hosmer and Lemeshow's test. A log has thousands of items, hence the low level.
	const level = 1e-4
	if answers >= response.FewResponsesBelow && fit.Excess() > goodness.MisfitAbove {
		fit.Flags = response.Misfit.If(distuv.ChiSquared{K: bands}.Survival(chiSquared) < level)
	}
	return fit
}

// draw sets the share that was right against the predicted chance, in the bands that have enough answers.
func (t *tracing) draw(f *forecasts, size chart.Size) template.HTML {
	var points []chart.Point
	for _, band := range f {
		if band.answers >= leastToJudge {
			points = append(points, chart.Point{X: band.expected / band.answers, Y: band.right / band.answers})
		}
	}
	if points == nil {
		return ""
	}
	plot := chart.New(size, chart.Shares(t.Say("axis.predicted")), chart.Shares(t.Say("column.right")))
	plot.Line(chart.Style(0), []float64{0, 1}, []float64{0, 1})
	plot.Dots("s0 observed", 3, points)
	return plot.SVG()
}

// fitItems judges each item by its predictions, since the usual statistics take persons to stay the same.
func (t *tracing) fitItems() ([]goodness.Item, error) {
	chances, err := t.model.Trace(t.job, t.matched)
	if err != nil {
		return nil, err
	}
	for _, item := range t.matched.Bank {
		t.byItem[item] = new(forecasts)
	}
	for person, answers := range t.data.Answers {
		for k, cell := range answers {
			if item := t.matched.Bank[cell.Item()]; item >= 0 {
				t.whole.add(t.data.Weight(person), chances[person][k], cell.Score())
				t.byItem[item].add(t.data.Weight(person), chances[person][k], cell.Score())
			}
		}
	}
	return each(t.matched.Bank, func(item int) goodness.Item { return t.byItem[item].fit() }), nil
}

func (t *tracing) describe(it *item) {
	parameters := &t.model.Items[it.bank]
	it.Difficulty = float64(parameters.B)
	it.Discrimination = parameters.A
	// A total over attempts grows with failure, since those who fail try again.
	it.RRest = math.NaN()
	it.flags &^= response.LowDiscrimination | response.CheckKey
	if it.N >= response.FewResponsesBelow {
		it.flags |= response.NegativeSlope.If(parameters.A < -leastSlope)
	}
}

func (t *tracing) illustrate(c *card) {
	if plot := t.draw(t.byItem[c.bank], chart.Low); plot != "" {
		c.Charts = append(c.Charts, plot)
		c.Note = append(c.Note, t.Say("cards.forecasts"))
	}
}

func (t *tracing) appraise(p *testPage) error {
	var answers, right, called float64
	for _, band := range t.whole {
		answers += band.answers
		right += band.right
		if band.expected >= band.answers/2 {
			called += band.right
		} else {
			called += band.answers - band.right
		}
	}
	fit := t.whole.fit()
	gap := words.Number(100*fit.RMSD, 0)
	p.Tiles = append(p.Tiles,
		tile{p.Say("tile.foreseen"), words.Percent(called / answers),
			p.Say("tile.foreseen.note", words.Percent(max(right, answers-right)/answers))},
		tile{
			p.Say("column.answers"), words.Count(t.data.Responses()), p.Say("card.right", words.Percent(right/answers)),
		},
	)
	switch {
	case t.noSignal():
	case fit.Excess() > goodness.MisfitAbove:
		p.Verdict = p.Say("verdict.tracing.off", gap)
	default:
		p.Verdict = p.Say("verdict.tracing.close", gap)
	}
	if plot := t.draw(&t.whole, chart.Large); plot != "" {
		p.begin("forecasts", p.Say("forecasts.note"))
		p.add("figures", []figure{{Caption: p.Say("cards.forecasts"), Chart: plot}})
	}
	if t.catalog.Measures != nil {
		t.addSkills(p)
		p.addQMatrix()
	}
	return nil
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
func logit(p float64) float64    { return math.Log(p / (1 - p)) }

func (t *tracing) addSkills(p *testPage) {
	items := t.itemsByDimension(p.items)
	places := words.Order(t.dimensionNames)
	number := func(title string, figure func(kt.Skill) float64) table.Column[int] {
		return table.Figures(title, func(k int) table.Cell { return table.Number(figure(t.model.Skills[k]), 2) })
	}
	met := those(indices(len(items)), func(k int) bool { return items[k] > 0 })
	slices.SortFunc(met, func(a, b int) int { return places[a] - places[b] })
	p.begin("skills", p.Say("skills.learning"))
	p.add("table", table.New("skills", met,
		table.Prose(p.Say("column.skill"), func(k int) table.Cell {
			return table.Cell{Text: t.dimensionNames[k], Key: float64(places[k])}
		}),
		table.Figures(p.Say("column.items"), func(k int) table.Cell { return table.Count(items[k]) }),
		number(p.Say("column.difficulty"), func(s kt.Skill) float64 { return s.Difficulty }),
		number(p.Say("column.gain"), func(s kt.Skill) float64 { return s.Gain }),
	))
}

// chanceEstimate puts the error of a level, which is in logits, around the chance on a typical item.
func chanceEstimate(m kt.Mastery) estimate {
	e := normalEstimate(logit(m.P), m.SE)
	return estimate{value: m.P, low: logistic(e.low), high: logistic(e.high)}
}

// measure gives each learner their overall chance on a typical item, now and over time. Their
// standing on a skill is the probability that their chance on its typical item has reached mastery.
func (t *tracing) measure(r *results) error {
	r.scales = []scale{{axis: chart.Shares(""), chance: true}}
	if t.catalog.Measures != nil {
		r.kind = skillTopics
		r.topics = t.dimensionNames
	}
	mastery := logit(assess.DefaultMastery(model.Tracing))
	assessor := t.model.Assess(t.job, t.matched)
	for _, p := range r.persons {
		if err := t.job.Err(); err != nil {
			return err
		}
		p.levels = []estimate{chanceEstimate(assessor.Mastery(p.index, kt.Overall))}
		for skill, answers := range t.answersByDimension(p.index) {
			if answers > 0 {
				m := assessor.Mastery(p.index, skill)
				reached := normalEstimate(logit(m.P), m.SE).chanceAbove(mastery)
				p.standings = append(p.standings, standing{topic: skill, p: reached, answers: answers})
			}
		}
		p.history = thin(those(assessor.History(p.index), func(m kt.Mastery) bool { return m.Skill == kt.Overall }))
	}
	return nil
}

// thin keeps enough of a history to draw it, with the two moments from which growth is taken.
func thin(steps []kt.Mastery) (history []moment) {
	const mostMoments = 60
	stride := 1 + len(steps)/mostMoments
	for i, step := range steps {
		if answers := i + 1; i%stride == 0 || answers == settled || answers == len(steps) {
			history = append(history, moment{answers, chanceEstimate(step)})
		}
	}
	return history
}
