package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// mostLag bounds the work on a chain that hardly moves. Such a chain has not converged by any count.
const mostLag = 2000

// diagnose returns the split R-hat and the effective sample size of one parameter's chains, laid end to end
// (Gelman et al. 2013, sections 11.4–11.5).
func diagnose(draws []float64, chains int) (rhat, ess float64) {
	length := len(draws) / chains
	n := length / 2
	halves := make([][]float64, 2*chains)
	means := make([]float64, 2*chains)
	for h := range halves {
		halves[h] = slices.Clone(draws[h/2*length+h%2*(length-n):][:n])
		means[h] = stat.Mean(halves[h], nil)
		floats.AddConst(-means[h], halves[h])
	}
	autocovariance := func(lag int) (sum float64) {
		for _, half := range halves {
			sum += floats.Dot(half[lag:], half[:n-lag])
		}
		return sum / float64(len(halves)*(n-1))
	}
	within := autocovariance(0)
	if !(within > 0) {
		return math.Inf(1), 0
	}
	pooled := within*float64(n-1)/float64(n) + stat.Variance(means, nil)

	// The autocorrelation time is summed over Geyer's (1992) initial monotone sequence of pairs of lags.
	time := -1.0
	pair := math.Inf(1)
	for lag := 0; lag+1 < min(n, mostLag); lag += 2 {
		pair = min(pair, 2-(2*within-autocovariance(lag)-autocovariance(lag+1))/pooled)
		if pair <= 0 {
			break
		}
		time += 2 * pair
	}
	return math.Sqrt(pooled / within), float64(n*len(halves)) / max(time, 1)
}
