package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
)

// outcome is how one method did on one item.
type outcome struct {
	exact float64 // 1 if the Q-vector is the true one
	// entries is the share of its 0s and 1s that are right.
	entries float64
	// squaredError is that of the chance of success, averaged over the profiles.
	squaredError float64
	qProb        float64
	took         time.Duration
}

func judge(got, truth *cdm.Item, attributes []string, took time.Duration) outcome {
	o, right := outcome{took: took}, 0
	if got.Attributes == nil {
		return o
	}
	for _, name := range attributes {
		if slices.Contains(got.Attributes, name) == slices.Contains(truth.Attributes, name) {
			right++
		}
	}
	if right == len(attributes) && len(got.Attributes) == len(truth.Attributes) {
		o.exact = 1
	}
	o.entries, o.qProb = float64(right)/float64(len(attributes)), float64(got.QProb)
	// A real item has no true parameters.
	for profile := 0; profile < 1<<len(attributes) && truth.Patterns[0].P.Known(); profile++ {
		miss := scenario.Chance(got, attributes, profile) - scenario.Chance(truth, attributes, profile)
		o.squaredError += math.Ldexp(miss*miss, -len(attributes))
	}
	return o
}

// trials has every method's outcome on each item.
type trials [][len(methods)]outcome

func (t trials) mean(method int, figure func(outcome) float64) (mean float64) {
	for i := range t {
		mean += figure(t[i][method]) / float64(len(t))
	}
	return mean
}

func exact(o outcome) float64 { return o.exact }
func qProb(o outcome) float64 { return o.qProb }

// show returns the way to print each method's mean of a figure.
func (t trials) show(figure func(outcome) float64) func(method int) string {
	return func(method int) string { return fmt.Sprintf("%.3f", t.mean(method, figure)) }
}

func (t trials) rmse(method int) string {
	return fmt.Sprintf("%.3f", math.Sqrt(t.mean(method, func(o outcome) float64 { return o.squaredError })))
}

// milliseconds is the median time, which other work on the machine disturbs less than the mean.
func (t trials) milliseconds(method int) string {
	times := make([]time.Duration, len(t))
	for i := range t {
		times[i] = t[i][method].took
	}
	slices.Sort(times)
	return fmt.Sprintf("%.1f", times[len(times)/2].Seconds()*1000)
}

// saved is the share of scad's wrong Q-vectors that bayes does without.
func (t trials) saved() string {
	return fmt.Sprintf("%.0f%%", 100*(1-(1-t.mean(bayes, exact))/(1-t.mean(scad, exact))))
}

// lead returns how many more items bayes got right than a rival, in standard errors (McNemar's z).
func (t trials) lead(rival int) float64 {
	var net, disputed float64
	for i := range t {
		difference := t[i][bayes].exact - t[i][rival].exact
		net, disputed = net+difference, disputed+math.Abs(difference)
	}
	return net / math.Sqrt(max(disputed, 1))
}

// printHonesty sets the mean q_prob against the share that is right, in bands of q_prob.
func (t trials) printHonesty(edges ...float64) {
	table("Mean q_prob → share right (items)", "q_prob")
	for band := 1; band < len(edges); band++ {
		low, high := edges[band-1], edges[band]
		figures(fmt.Sprintf("%g–%g", low, high), func(method int) string {
			within := slices.DeleteFunc(slices.Clone(t), func(one [len(methods)]outcome) bool { return one[method].qProb <= low || one[method].qProb > high })
			return fmt.Sprintf("%.2f → %.2f (%d)", within.mean(method, qProb), within.mean(method, exact), len(within))
		})
	}
}
