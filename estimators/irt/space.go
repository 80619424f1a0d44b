package irt

import (
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Space is a model on a grid of abilities.
type Space struct {
	Nodes  []float64
	Groups []Distribution // one for each group of the data
	model  *Model
}

// Points returns the number of nodes.
func (s *Space) Points() int { return len(s.Nodes) }

// Population sets each node's share of a group.
func (s *Space) Population(group int, dst []float64) { s.Groups[group].weigh(s.Nodes, dst) }

// Probabilities sets a row for each score of an item.
func (s *Space) Probabilities(item int, dst engine.Table) {
	s.model.curves[item].probabilities(s.Nodes, dst)
}

// Space chooses a grid that resolves and contains every posterior of the block.
func (m *Model) Space(job *work.Job, block *model.Block) (model.Space, error) {
	groups, err := m.Population.Of(block.Groups)
	if err != nil {
		return nil, err
	}
	curveOf := func(item int) curve { return m.curves[block.Bank[item]] }
	sd, err := finestSD(job, block.Layout, curveOf, m.steepest, groups)
	if err != nil {
		return nil, err
	}
	var (
		span  extent
		count int
	)
	if histogram := groups[0]; histogram.Nodes != nil {
		// The histogram's own nodes, with more between them for a much longer test.
		step := histogram.spacing() / math.Ceil(histogram.spacing()/(1.25*mostSpacing*sd))
		span = extent{histogram.Nodes[0], histogram.Nodes[len(histogram.Nodes)-1]}
		count, err = span.count(job, block.Layout, step*(1+1e-9))
		span.high = span.low + step*float64(count-1)
	} else if span, err = containing(job, block.Layout, curveOf, groups); err == nil {
		// Scoring runs once, and can afford more nodes than a fit.
		count, err = span.count(job, block.Layout, 0.8*mostSpacing*sd)
	}
	if err != nil {
		return nil, err
	}
	return &Space{span.nodes(count), groups, m}, nil
}

// containing widens the usual range until every person's log-posterior falls
// steeply over its last two SDs, on both sides.
func containing(job *work.Job, l *engine.Layout, curveOf func(item int) curve, groups []Distribution) (extent, error) {
	const leastFall = 7
	for reach := gridReach; ; reach *= 1.5 {
		outer, _ := covering(groups, reach)
		inner, _ := covering(groups, reach-2)
		nodes := make([]float64, kernel.Block)
		copy(nodes, []float64{outer.low, outer.high, inner.low, inner.high})
		rises, err := tabulate(job, l, nodes, 2, func(w *sheet, item int, rows engine.Table) {
			w.evaluate(curveOf(item))
			w.p.Log()
			for score := range rows.Len() {
				logP := w.p.Row(score)
				rows.Row(score)[0], rows.Row(score)[1] = logP[0]-logP[2], logP[1]-logP[3]
			}
		})
		if err != nil {
			return outer, err
		}
		for g, group := range groups {
			mean, sd := group.moments()
			for side := range 2 {
				far, near := (nodes[side]-mean)/sd, (nodes[side+2]-mean)/sd
				rises.Row(g)[side] = (near*near - far*far) / 2
			}
		}
		if rise, err := l.Peak(job, rises); err != nil || !(rise > -leastFall) {
			return outer, err
		}
	}
}
