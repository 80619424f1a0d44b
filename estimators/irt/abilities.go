package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
)

// abilities is the form of one group's distribution while it is estimated.
type abilities interface {
	// size returns the number of its parameters x.
	size() int
	distribution(x []float64) Distribution
	// maximise sets x from the expected persons at each node.
	maximise(x, nodes, counts []float64)
	confine(x, plain []float64)
}

// leastSD and mostSD bound a population's SD, in the units of the fit.
const leastSD, mostSD = 0.05, 20.0

// normal has the parameters mean and SD.
type normal struct{}

func (normal) size() int { return 2 }

func (normal) distribution(x []float64) Distribution { return Normal(x[0], x[1]).Distribution }

func (n normal) maximise(x, nodes, counts []float64) {
	if floats.Sum(counts) > 0 {
		x[0], x[1] = stat.PopMeanStdDev(nodes, counts)
		n.confine(x, x)
	}
}

func (normal) confine(x, plain []float64) {
	x[0] = min(max(x[0], plain[0]-plain[1]), plain[0]+plain[1])
	x[1] = min(max(x[1], plain[1]/2, leastSD), 2*plain[1], mostSD)
}

// histogram has a free weight on each node (Woodruff & Hanson 1996).
type histogram struct{ nodes []float64 }

func (h histogram) size() int { return len(h.nodes) }

func (h histogram) distribution(x []float64) Distribution {
	weights := make([]float64, len(x))
	engine.FromRoots(weights, x)
	mean, sd := stat.PopMeanStdDev(h.nodes, weights)
	return Distribution{Mean: model.Number(mean), SD: model.Number(math.Max(sd, leastSD)), Nodes: h.nodes, Weights: weights}
}

func (histogram) maximise(x, _, counts []float64) {
	if floats.Sum(counts) > 0 {
		engine.ToRoots(x, counts)
	}
}

func (histogram) confine(x, plain []float64) { engine.ConfineRoots(x, plain) }
