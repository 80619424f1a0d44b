package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/response"
)

// outcome is how one method did on one item.
type outcome struct {
	exact float64 // 1 if the Q-vector is the true one
	// squaredError is that of the chance of success, averaged over the profiles.
	squaredError float64
	qProb        float64
}

func judge(got, truth *cdm.Item) (o outcome) {
	if got.Attributes == nil {
		return o
	}
	o.qProb = float64(got.QProb)
	either := slices.Compact(slices.Sorted(slices.Values(slices.Concat(got.Attributes, truth.Attributes))))
	if len(either) == len(got.Attributes) && len(either) == len(truth.Attributes) {
		o.exact = 1
	}
	// A real item has no true parameters.
	if truth.Patterns[0].P.Known() {
		profiles := 1 << len(either)
		for profile := range profiles {
			miss := scenario.Chance(got, either, profile) - scenario.Chance(truth, either, profile)
			o.squaredError += miss * miss / float64(profiles)
		}
	}
	return o
}

// trial is every method's outcome on an item.
type trial struct {
	item     response.ID
	outcomes [len(methods)]outcome
}

type trials []trial

func (t trials) mean(method int, figure func(outcome) float64) (mean float64) {
	for i := range t {
		mean += figure(t[i].outcomes[method]) / float64(len(t))
	}
	return mean
}

func exact(o outcome) float64 { return o.exact }
func qProb(o outcome) float64 { return o.qProb }

// recovered returns a method's share of Q-vectors that are exactly right.
func (t trials) recovered(method int) string { return fmt.Sprintf("%.2f", t.mean(method, exact)) }

func (t trials) claimed() string { return fmt.Sprintf("%.2f", t.mean(bayes, qProb)) }

func (t trials) rmse(method int) string {
	return fmt.Sprintf("%.3f", math.Sqrt(t.mean(method, func(o outcome) float64 { return o.squaredError })))
}

// saved is the share of scad's wrong Q-vectors that bayes does without.
func (t trials) saved() string {
	return fmt.Sprintf("%.0f%%", 100*(1-(1-t.mean(bayes, exact))/(1-t.mean(scad, exact))))
}

// lead returns by how much bayes is ahead of the best rival, with the standard
// error of that. A real item comes back in every round, and counts once.
func (t trials) lead() string {
	best := scad
	for rival := range fixedPrior {
		if t.mean(rival, exact) > t.mean(best, exact) {
			best = rival
		}
	}
	byItem := map[response.ID]trials{}
	for _, one := range t {
		byItem[one.item] = append(byItem[one.item], one)
	}
	var differences []float64
	for _, own := range byItem {
		differences = append(differences, own.mean(bayes, exact)-own.mean(best, exact))
	}
	mean, sd := stat.MeanStdDev(differences, nil)
	return fmt.Sprintf("%+.2f ± %.2f", mean, stat.StdErr(sd, float64(len(differences))))
}

// printCalibration sets the mean q_prob against the share that is right, in bands of q_prob.
func (t trials) printCalibration(edges ...float64) {
	printHead("Mean q_prob → share right (items)", "q_prob", methods[fixedPrior].name, methods[bayes].name)
	for band := 1; band < len(edges); band++ {
		low := edges[band-1]
		high := edges[band]
		cell := func(method int) string {
			within := slices.DeleteFunc(slices.Clone(t), func(one trial) bool {
				return one.outcomes[method].qProb <= low || one.outcomes[method].qProb > high
			})
			return fmt.Sprintf("%.2f → %.2f (%d)", within.mean(method, qProb), within.mean(method, exact), len(within))
		}
		printRow(fmt.Sprintf("%g–%g", low, high), cell(fixedPrior), cell(bayes))
	}
}
