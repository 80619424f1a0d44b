package kt

import "math"

// chanceOf averages the logistic function over normal log-odds: it is σ(κ·mean),
// with κ = 1/√(1 + π·variance/8) (MacKay 1992).
func chanceOf(logOdds belief) (chance, kappa float64) {
	kappa = 1 / math.Sqrt(1+math.Pi/8*logOdds.variance)
	return logistic(kappa * logOdds.mean), kappa
}

const (
	// farthest bounds the log-odds, so that every answer has a finite logarithm.
	farthest = 24
	// nodesPerLogit makes the error of [logistic] less than 10⁻⁹.
	nodesPerLogit = 32
)

var logisticNodes = func() (table [2*farthest*nodesPerLogit + 1]float64) {
	for i := range table {
		table[i] = 1 / (1 + math.Exp(farthest-float64(i)/nodesPerLogit))
	}
	return table
}()

// logistic is Taylor's cubic about the nearest node of a table. Each answer's chance waits for
// the last one's, so the filter cannot use the vector kernels, and math.Exp would take a third of its time.
func logistic(x float64) float64 {
	if !(math.Abs(x) < farthest) {
		x = math.Copysign(farthest, x)
	}
	position := (x + farthest) * nodesPerLogit
	node := int(position + 0.5)
	e := (position - float64(node)) / nodesPerLogit
	p := logisticNodes[node]
	// σ′ = pq, σ″ = pq(1 − 2p) and σ‴ = pq(1 − 6pq).
	pq := p * (1 - p)
	return p + pq*e*(1+e*(0.5-p+e*(1.0/6-pq)))
}
