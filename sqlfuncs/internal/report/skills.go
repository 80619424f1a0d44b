package report

import (
	"slices"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// skills is the part of a report on a diagnosis model.
type skills struct {
	*writer
	model *cdm.Model
}

func newSkills(w *writer) *skills { return &skills{writer: w, model: w.matched.Model.(*cdm.Model)} }

func (s *skills) fitItems() ([]goodness.Item, error) { return goodness.Items(s.job, s.matched) }

func (s *skills) describe(it *item) {
	parameters := &s.model.Items[it.bank]
	steps := parameters.Parts()
	it.flags |= response.NotMonotone.If(slices.ContainsFunc(steps, clearlyDisordered))
	if len(steps) == 1 {
		it.Guess = parameters.Chance(0)
		it.Slip = 1 - parameters.Chance(1<<len(parameters.Attributes)-1)
	}
	// Where the other items need other skills, a sound item need not correlate with them.
	const soundGap = 0.3
	if 1-it.Slip-it.Guess >= soundGap && !it.flags.Has(response.Misfit) {
		it.flags &^= response.LowDiscrimination | response.CheckKey
	}
}

// skill is one row of the table of skills.
type skill struct {
	cdm.Accuracy
	name         string
	place, items int
	unidentified bool
}

func (s *skills) appraise(p *testPage) error {
	if s.noSignal() {
		p.addTrust()
		p.addQMatrix()
		return nil
	}
	accuracies, err := cdm.Accuracies(s.job, s.matched)
	if err != nil {
		return err
	}
	rows := make([]skill, len(s.dimensionNames))
	for k, items := range s.itemsByDimension(p.items) {
		flags := s.model.Population.Attributes[k].Flags
		rows[k] = skill{
			Accuracy:     accuracies[k],
			name:         s.dimensionNames[k],
			place:        k,
			items:        items,
			unidentified: flags.Has(response.NotIdentified | response.NotDistinct),
		}
	}
	// A skill that no item here needs has only the population's figures.
	rows = those(rows, func(r skill) bool { return r.items > 0 })
	if err := s.addAccuracy(p, rows, accuracies[len(s.dimensionNames)]); err != nil {
		return err
	}
	s.addSkills(p, rows)
	if err := s.addProfiles(p); err != nil {
		return err
	}
	p.addQMatrix()
	return nil
}

// itemsByDimension counts the answered items that measure each dimension.
func (w *writer) itemsByDimension(items []*item) []int {
	counts := make([]int, len(w.dimensionNames))
	for _, it := range items {
		if it.bank >= 0 && it.N > 0 {
			for _, dimension := range w.catalog.Measures[it.bank] {
				counts[dimension]++
			}
		}
	}
	return counts
}

func (s *skills) addAccuracy(p *testPage, rows []skill, whole cdm.Accuracy) error {
	reliability, err := goodness.Reliability(s.job, s.matched)
	if err != nil {
		return err
	}
	// Calling everyone what most people are needs no test, and is the accuracy to beat.
	var accuracy, baseline float64
	for _, r := range rows {
		blind := max(r.Prevalence, 1-r.Prevalence)
		baseline += blind / float64(len(rows))
		if r.Flags.Has(response.Flat) {
			accuracy += blind / float64(len(rows))
		} else {
			accuracy += r.Accuracy.Accuracy / float64(len(rows))
		}
	}
	p.Verdict = s.verdict(p, accuracy, reliability)
	p.Tiles = append(p.Tiles,
		tile{p.Say("column.accuracy"), words.Percent(accuracy), p.Say("tile.accuracy.note")},
		tile{p.Say("section.skills"), words.Count(len(rows)), p.Say("tile.skills.note")},
	)
	meaning := p.Say("trust.accuracy.meaning", words.Percent(baseline), words.Percent(whole.Accuracy))
	p.addTrust(
		explained(p.Say("column.accuracy"), words.Percent(accuracy), meaning),
		explained(p.Say("trust.reliability"), words.Number(reliability, 2), p.Say("trust.reliability.skills")),
	)
	return nil
}

// verdict words the accuracy of the classifications. Where nearly everyone has
// each skill, accuracy is high whatever the test, so reliability must agree.
func (s *skills) verdict(p *testPage, accuracy, reliability float64) string {
	// With half of the people masters, 90% right goes with a reliability of about 0.7, and 80% with 0.45.
	const (
		good = 0.6
		fair = 0.35
	)
	// Answers that hardly correlate cannot hold skills. Independent skills lower alpha too, but not so far.
	const leastAlpha = 0.3
	doubted := p.test.Alpha < leastAlpha && reliability >= fair
	if doubted {
		p.heedAlpha(reliability)
	}
	switch shown := asShown(accuracy); {
	case shown >= 0.9 && reliability >= good && !doubted:
		return s.Say("verdict.skills.good")
	case shown >= 0.8 && reliability >= fair && !doubted:
		return s.Say("verdict.skills.fair")
	}
	return s.Say("verdict.skills.rough")
}

func (s *skills) addSkills(p *testPage, rows []skill) {
	p.begin("skills", p.Say("skills.note"))
	p.add("table", table.New("skills", head(rows, mostRows),
		table.Prose(p.Say("column.skill"), func(r skill) table.Cell {
			cell := table.Cell{Text: r.name, Key: float64(r.place)}
			if r.unidentified {
				cell.Text += " *"
			}
			return cell
		}),
		table.Figures(p.Say("column.mastered_by"), func(r skill) table.Cell { return table.Percent(r.Prevalence) }),
		table.Figures(p.Say("column.items"), func(r skill) table.Cell { return table.Count(r.items) }),
		table.Figures(p.Say("column.accuracy"), func(r skill) table.Cell { return table.Percent(r.Accuracy.Accuracy) }),
		table.Figures(p.Say("column.consistency"), func(r skill) table.Cell { return table.Percent(r.Consistency) }),
	))
	if slices.ContainsFunc(rows, func(r skill) bool { return r.unidentified }) {
		p.add("note", p.Say("skills.unidentified"))
	}
}

// measure gives each person their chance of having each skill on which they answered an item.
func (s *skills) measure(r *results) error {
	r.kind = skillTopics
	r.topics = s.dimensionNames
	moments, err := s.matched.Moments(s.job)
	if err != nil {
		return err
	}
	for _, p := range r.persons {
		for skill, answers := range s.answersByDimension(p.index) {
			chance := moments.Means(p.index)[skill]
			if s.model.Population.Attributes[skill].Flags.Has(response.Flat) {
				chance = 0.5 // its items say nothing either way
			}
			if answers > 0 {
				p.standings = append(p.standings, standing{topic: skill, p: chance, answers: answers})
			}
		}
	}
	return nil
}
