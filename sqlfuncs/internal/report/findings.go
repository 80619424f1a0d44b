package report

import (
	"math"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// level is how much a finding matters, and the name of its style.
type level string

const (
	serious level = "serious"
	warning level = "warning"
	remark  level = "remark"
)

// finding is one thing to be said about an item or a person, in plain words.
type finding struct {
	Level           level
	Label, Sentence string
	rank            int     // of its kind; 0 is the worst
	size            float64 // orders findings of one kind, the largest first
}

func (f finding) tag() table.Tag { return table.Tag{Style: string(f.Level), Label: f.Label} }

// findings lists what is wrong with an item, worst first.
func (w *writer) findings(it *item) (found []finding) {
	checks := []func(*item) *finding{
		w.wrongKey, w.disorderedSkills, w.disorderedCategories, w.drift, w.misfit, w.weakness,
		w.deadCategories, w.extreme, w.absence,
	}
	for rank, check := range checks {
		f := check(it)
		// Only the last check holds however few the answers.
		if f == nil || !it.judged() && rank < len(checks)-1 {
			continue
		}
		f.rank = rank
		found = append(found, *f)
		if f.Level == serious {
			break // it accounts for whatever else is wrong
		}
	}
	return found
}

func (w *writer) found(l level, label string, size float64, sentence string) *finding {
	return &finding{Level: l, Label: w.Say(label), Sentence: sentence, size: size}
}

func (w *writer) wrongKey(it *item) *finding {
	var best *option
	for i, o := range it.Options {
		if o.Suspect && (best == nil || o.RRest > best.RRest) {
			best = &it.Options[i]
		}
	}
	switch {
	case best != nil:
		return w.found(serious, "flag.key", best.RRest,
			w.Say("finding.better_key", best.Name, words.Percent(best.Share)))
	case it.flags.Has(response.NegativeSlope) && it.flags.Has(response.TooHard):
		return w.found(serious, "flag.key", 1, w.Say("finding.hard_and_backwards", w.result(it)))
	case it.flags.Has(response.CheckKey):
		return w.found(serious, "flag.key", -it.RRest, w.Say("finding.negative_correlation"))
	case it.flags.Has(response.NegativeSlope):
		return w.found(serious, "flag.key", 0, w.Say("finding.negative_slope"))
	}
	return nil
}

func (w *writer) disorderedSkills(it *item) *finding {
	if !it.flags.Has(response.NotMonotone) {
		return nil
	}
	return w.found(warning, "flag.skills", 0, w.Say("finding.not_monotone"))
}

func (w *writer) drift(it *item) *finding {
	if !it.flags.Has(response.Drift) {
		return nil
	}
	return w.found(warning, "flag.drift", 0, w.Say("finding.drift"))
}

func (w *writer) misfit(it *item) *finding {
	if !it.flags.Has(response.Misfit) {
		return nil
	}
	// Mean squares this far under 1 show answers that are less noisy than the model.
	const overfit = 0.95
	advice := w.Say("finding.underfit")
	if it.fit.Infit < overfit && it.fit.Outfit < overfit {
		advice = w.Say("finding.overfit")
	}
	gap := w.Say("finding.misfit", words.Number(100*it.misfit(), 0))
	return w.found(warning, "flag.misfit", it.misfit(), w.Sentences(gap, advice))
}

func (w *writer) weakness(it *item) *finding {
	// An item that nearly everyone passes or fails cannot correlate, and has a finding of its own.
	weak := it.flags.Has(response.LowDiscrimination) && !it.flags.Has(response.TooEasy|response.TooHard)
	switch {
	case !weak || it.N < response.FewResponsesBelow:
		return nil
	case math.IsNaN(it.RRest):
		sentence := w.Say("finding.weak_slope", words.Number(it.Discrimination, 2))
		return w.found(warning, "flag.weak", -it.Discrimination, sentence)
	}
	return w.found(warning, "flag.weak", -it.RRest, w.Say("finding.weak_correlation", words.Number(it.RRest, 2)))
}

// result words how well an item was answered.
func (w *writer) result(it *item) string {
	if it.top > 1 {
		return w.Say("finding.points", words.Percent(it.Share))
	}
	return w.Say("finding.right", words.Percent(it.Share))
}

func (w *writer) extreme(it *item) *finding {
	// A few people often all pass a sound item.
	enough := it.N >= response.FewResponsesBelow
	switch {
	case it.Share == 0:
		return w.found(remark, "flag.hard", 2, w.Say("finding.nobody"))
	case it.flags.Has(response.Constant) && enough:
		return w.found(remark, "flag.constant", 1, w.Say("finding.constant", words.Percent(it.Share)))
	case it.flags.Has(response.TooHard):
		return w.found(remark, "flag.hard", 1-it.Share, w.Say("finding.hard", w.result(it)))
	case it.flags.Has(response.TooEasy) && enough:
		return w.found(remark, "flag.easy", it.Share-0.5, w.Say("finding.easy", w.result(it)))
	}
	return nil
}

func (w *writer) absence(it *item) *finding {
	switch {
	case it.flags.Has(response.NoResponses):
		return w.found(remark, "flag.no_answers", 3, w.Say("finding.no_answers"))
	case it.bank < 0:
		return w.found(remark, "flag.unknown", 2, w.Say("finding.unknown"))
	case it.flags.Has(response.NotConnected):
		return w.found(remark, "flag.not_linked", 1, w.Say("finding.not_linked"))
	}
	return nil
}
