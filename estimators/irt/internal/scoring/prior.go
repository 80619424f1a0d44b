package scoring

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Prior is a normal distribution or, if it has Nodes, a histogram with those moments.
type Prior struct {
	Mean, SD float64
	// Nodes are equally spaced.
	Nodes, Weights []float64
}

// logNormal returns the logarithm of the normal density, up to a constant that makes its maximum 0.
func (p Prior) logNormal(theta float64) float64 {
	z := (theta - p.Mean) / p.SD
	return -z * z / 2
}

func (p Prior) histogramSpacing() float64 {
	return (p.Nodes[len(p.Nodes)-1] - p.Nodes[0]) / float64(len(p.Nodes)-1)
}

// Shares sets the share of each of some equally spaced nodes.
func (p Prior) Shares(nodes, dst []float64) {
	for q, theta := range nodes {
		if p.Nodes == nil {
			dst[q] = math.Exp(p.logNormal(theta))
		} else {
			dst[q] = p.histogramWeight(theta)
		}
	}
	floats.Scale(1/floats.Sum(dst[:len(nodes)]), dst[:len(nodes)])
}

// histogramWeight interpolates linearly between the histogram's nodes.
func (p Prior) histogramWeight(theta float64) float64 {
	const rounding = 1e-9
	at := (theta - p.Nodes[0]) / p.histogramSpacing()
	if at < -rounding || at > float64(len(p.Nodes)-1)+rounding {
		return 0
	}
	whole, fraction := math.Modf(at + rounding)
	below := int(whole)
	if below+1 >= len(p.Nodes) {
		return p.Weights[len(p.Nodes)-1]
	}
	return p.Weights[below]*(1-fraction) + p.Weights[below+1]*fraction
}

// resolution bounds how sharp a likelihood can be.
type resolution struct {
	// total is the sum of the items' curvatures, and largest the greatest of them.
	total, largest float64
}

func (r *resolution) add(item *Item) {
	r.total += item.curvature
	if item.curvature > r.largest {
		r.largest = item.curvature
	}
}

func resolutionOf(answers []Answer) (r resolution) {
	for i := range answers {
		r.add(&answers[i].Item)
	}
	return r
}

// spacing returns the widest with which the trapezoidal rule integrates the posterior to about 1e-7.
//
// On a normal curve the rule's relative error is 2·exp(−2π²·SD²/spacing²), and 1/SD² is at most the total
// curvature. A single steep item is not normal: its pole at a distance of π/a from the real axis gives an error of
// exp(−2π²/(a·spacing)), for which it counts several times.
func (r resolution) spacing(priorSD float64) float64 {
	const posteriorSDs, poleWeight = 1.1, 2.4
	return posteriorSDs / math.Sqrt(r.total+poleWeight*r.largest+1/(priorSD*priorSD))
}

// subdivisions returns into how many parts to cut each step of a histogram. A histogram is a discrete distribution,
// and is interpolated only for a test so much longer than the fitted one that a posterior could fall between nodes.
func (p Prior) subdivisions(r resolution) int {
	const (
		posteriorSDs = 2
		most         = 256
	)
	return int(min(max(math.Ceil(p.histogramSpacing()*math.Sqrt(r.total)/posteriorSDs), 1), most))
}
