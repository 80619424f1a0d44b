package report

import (
	"math"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// disagreement is the gap between alpha and a model's reliability that calls for
// a caution. On a test that the model fits they are within about 0.05.
const disagreement = 0.15

// explained is a figure of reliability with what it means.
func explained(name, figure, meaning string) entry {
	return entry{Name: name + " " + figure, Findings: []finding{{Sentence: meaning}}}
}

// addTrust explains the model's figures of reliability, and then Cronbach's alpha.
func (p *testPage) addTrust(figures ...entry) {
	if !math.IsNaN(p.test.Alpha) {
		meaning := p.Say("trust.alpha.meaning", words.Number(p.test.SEM, 1))
		figures = append(figures, explained(p.Say("trust.alpha"), words.Number(p.test.Alpha, 2), meaning))
	}
	if len(figures) > 0 {
		p.begin("trust", "")
		p.add("entries", figures)
	}
}

// heedAlpha cautions where alpha and a model's reliability disagree, and then
// returns the lower. Alpha rests on no model, so a wrong one cannot raise it.
func (p *testPage) heedAlpha(reliability float64) float64 {
	if !(math.Abs(p.test.Alpha-reliability) > disagreement) {
		return reliability
	}
	caution := p.Say("caution.alpha", words.Number(p.test.Alpha, 2), words.Number(reliability, 2))
	p.Cautions = append(p.Cautions, caution)
	return min(reliability, max(0, p.test.Alpha))
}

// asShown rounds a figure to the two decimals that the page shows, so that the words agree with it.
func asShown(figure float64) float64 { return math.Round(100*figure) / 100 }

// reliabilityVerdict words a reliability, by the customary steps of 0.7, 0.8 and 0.9.
func (w *writer) reliabilityVerdict(reliability float64) string {
	switch r := asShown(reliability); {
	case r >= 0.9:
		return w.Say("verdict.very_good")
	case r >= 0.8:
		return w.Say("verdict.good")
	case r >= 0.7:
		return w.Say("verdict.fair")
	case r >= 0:
		return w.Say("verdict.low")
	}
	return w.Say("verdict.unknown")
}
