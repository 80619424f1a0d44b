package fitting

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/model"
)

// imaginaryPersons is how many a histogram gets from its normal fit. Left alone it ends as a few spikes, which
// the data barely place and which make scores too certain.
const imaginaryPersons = 20

// histograms gives each group a free weight on each node (Woodruff & Hanson 1996). The square roots of the weights
// follow the table's parameters in x.
type histograms struct {
	nodes []float64
	first int
	// imaginary has the imaginary persons at each node, and a row for each group.
	imaginary engine.Table
}

func (p *Population) isHistogram() bool { return p.histograms != nil }

func (h *histograms) roots(x []float64, group int) []float64 {
	return x[h.first+group*len(h.nodes):][:len(h.nodes)]
}

func (h *histograms) logPrior(logP engine.Table) float64 {
	return floats.Dot(h.imaginary.Values, logP.Values)
}

// Histogram returns a group's nodes and their weights at x, or nil for a normal group.
func (p *Population) Histogram(x []float64, group int) (nodes, weights []float64) {
	if !p.isHistogram() {
		return nil, nil
	}
	weights = make([]float64, len(p.histograms.nodes))
	p.weights(x, group, p.histograms.nodes, weights)
	return p.histograms.nodes, weights
}

// shapeParameters counts the weights beyond those that a total, a mean and an SD account for.
func (p *Population) shapeParameters() int {
	if !p.isHistogram() {
		return 0
	}
	return len(p.Sizes) * (len(p.histograms.nodes) - 3)
}

// becomeHistograms turns each normal group into a histogram on the nodes, and returns the longer x.
func (p *Population) becomeHistograms(x, nodes []float64) []float64 {
	h := &histograms{nodes: nodes, first: len(x), imaginary: engine.NewTable(len(p.Sizes), len(nodes))}
	x = append(x, make([]float64, len(p.Sizes)*len(nodes))...)
	weights := make([]float64, len(nodes))
	for g := range p.Sizes {
		p.weights(x, g, nodes, weights)
		engine.ToRoots(h.roots(x, g), weights)
		if p.prior != model.None {
			floats.ScaleTo(h.imaginary.Row(g), imaginaryPersons, weights)
		}
		meanRow, sdRow := p.Rows(g)
		p.table.Parameters[meanRow].Prior = parameter.Prior{}
		p.table.Parameters[sdRow].Prior = parameter.Prior{}
	}
	p.histograms = h
	return x
}

func (p *Population) maximiseHistograms(x []float64, counts engine.Table) {
	h := p.histograms
	persons := make([]float64, len(h.nodes))
	for g := range p.Sizes {
		engine.ToRoots(h.roots(x, g), floats.AddTo(persons, counts.Row(g), h.imaginary.Row(g)))
	}
	p.deriveMoments(x)
}

func (p *Population) confineHistograms(x, plain []float64) {
	engine.ConfineRoots(x[p.histograms.first:], plain[p.histograms.first:])
	p.deriveMoments(x)
}

func (p *Population) deriveMoments(x []float64) {
	for g := range p.Sizes {
		mean, sd := stat.PopMeanStdDev(p.Histogram(x, g))
		p.setMoments(x, g, mean, sd)
	}
}

// freeShape goes on from the normal fit to histograms on its grid, if those are asked for.
func (f *Fit) freeShape() error {
	if !f.Histogram {
		return nil
	}
	f.Estimate.X = f.Population.becomeHistograms(f.Estimate.X, f.integrator.Nodes)
	for revived := true; revived; {
		if err := f.resume(f.Control); err != nil || !f.Estimate.Termination.Converged() || f.Prior != model.None {
			return err
		}
		var err error
		revived, err = f.revive()
		if err != nil {
			return err
		}
	}
	return nil
}

// revive gives new life to the nearly empty nodes that the likelihood wants larger, and reports whether there were any.
func (f *Fit) revive() (revived bool, err error) {
	if err := f.tabulate(f.Estimate.X, true); err != nil {
		return false, err
	}
	if err := f.integrator.ExpectExactly(); err != nil {
		return false, err
	}
	for g := range f.Population.Sizes {
		roots := f.Population.histograms.roots(f.Estimate.X, g)
		revived = engine.Revive(roots, f.integrator.GroupCounts.Row(g)) || revived
	}
	return revived, nil
}
