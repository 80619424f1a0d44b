package report

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// level is how much a finding matters, and the name of its style.
type level string

const (
	serious level = "serious"
	warning level = "warning"
	remark  level = "remark"
)

// finding is one thing that is wrong with an item, in plain words.
type finding struct {
	Level           level
	Label, Sentence string
	rank            int     // of its kind; 0 is the worst
	size            float64 // orders findings of one kind
}

// findings lists what is wrong with an item, worst first.
func (it *item) findings() (found []finding) {
	checks := []func() *finding{it.wrongKey, it.disorder, it.misfit, it.weakness, it.extreme, it.scarcity}
	for rank, check := range checks {
		if f := check(); f != nil {
			f.rank = rank
			if found = append(found, *f); f.Level == serious {
				break // it accounts for whatever else is wrong
			}
		}
	}
	return found
}

func say(l level, label string, size float64, format string, arguments ...any) *finding {
	return &finding{Level: l, Label: label, Sentence: fmt.Sprintf(format, arguments...), size: size}
}

func (it *item) wrongKey() *finding {
	var best *option
	for i, o := range it.Options {
		if o.Suspect(it.N) && (best == nil || o.RRest > best.RRest) {
			best = &it.Options[i]
		}
	}
	switch {
	case best != nil:
		return say(serious, "Check the key", best.RRest,
			"Answer “%s” is marked wrong, yet %s gave it, and stronger people favoured it more than they did the key. It may be the right answer.",
			best.Name, chart.Percent(best.Share))
	case it.flags.Has(response.CheckKey):
		return say(serious, "Check the key", -it.RRest,
			"People who did well on the rest of the test did worse on this item. The key may be wrong, or the scoring reversed.")
	case it.flags.Has(response.NegativeSlope):
		return say(serious, "Check the key", 0, "In the model, abler people do worse on this item. The key may be wrong, or the scoring reversed.")
	}
	return nil
}

func (it *item) disorder() *finding {
	if !it.flags.Has(response.NotMonotone) {
		return nil
	}
	return say(warning, "Check its skills", 0, "Having one more of its skills lowers the chance of success. It may not need all the skills listed for it.")
}

func (it *item) misfit() *finding {
	if !it.flags.Has(response.Misfit) {
		return nil
	}
	advice := "Read it again for a second meaning, or for something else that it tests."
	if it.Fit.Infit < 0.95 && it.Fit.Outfit < 0.95 {
		advice = "It is more predictable than the model expects, which is seldom a fault in the item."
	}
	return say(warning, "Poor fit", it.Fit.Excess(), "Results on it differ from the model by about %.0f percentage points. %s", 100*it.Fit.Excess(), advice)
}

func (it *item) weakness() *finding {
	// An item that nearly everyone passes or fails cannot correlate, and has a finding of its own.
	if !it.flags.Has(response.LowDiscrimination) || it.flags.Has(response.TooEasy|response.TooHard) {
		return nil
	}
	evidence, size := "correlation", it.RRest
	if math.IsNaN(size) {
		evidence, size = "discrimination", it.Discrimination
	}
	return say(warning, "Weak item", -size,
		"It hardly tells stronger from weaker people (%s %s). It may be unclear, or test something else.", evidence, chart.Number(size, 2))
}

func (it *item) extreme() *finding {
	result := chart.Percent(it.Share) + " got it right"
	if it.top > 1 {
		result = chart.Percent(it.Share) + " of its points were earned"
	}
	switch {
	case it.flags.Has(response.Constant) && it.N > 1:
		return say(remark, "No spread", 1, "Everyone got the same score (%s), so it tells nobody apart.", chart.Percent(it.Share))
	case it.flags.Has(response.TooHard):
		return say(remark, "Very hard", 1-it.Share, "Only %s. Check that it is fair and that the topic was taught.", result)
	case it.flags.Has(response.TooEasy):
		return say(remark, "Very easy", it.Share-0.5, "%s, so it says little about most people.", result)
	}
	return nil
}

func (it *item) scarcity() *finding {
	switch {
	case it.flags.Has(response.NoResponses):
		return say(remark, "No answers", 3, "Nobody answered it.")
	case it.flags.Has(response.UnknownItems):
		return say(remark, "Not in the model", 2, "The model lacks this item, so it counts only in the classical figures.")
	case it.flags.Has(response.NotConnected):
		return say(remark, "Not linked", 1, "Those who answered it took none of the main set of items, so its difficulty cannot be compared with theirs.")
	case it.flags.Has(response.FewResponses):
		return say(remark, "Few answers", -float64(it.N), "With only %d of the %d answers needed, its figures are rough.", it.N, response.FewResponsesBelow)
	}
	return nil
}
