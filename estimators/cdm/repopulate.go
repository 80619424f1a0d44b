package cdm

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// WithClasses returns the same items with another population: Uniform, or
// Estimated or Blocks from the data.
func (m *Model) WithClasses(job *work.Job, classes Classes, data *response.Data) (*Model, error) {
	q := m.QMatrix()
	for i, n := range m.catalog.Categories {
		if n == 0 {
			q.Needs[i] = nil
		}
	}
	blocks, err := partition(len(q.Attributes), q.Needs, nil, classes == Blocks || m.Population.Classes == Blocks)
	if err != nil {
		return nil, err
	}
	bytes := 0.0
	for _, attributes := range blocks {
		bytes += math.Ldexp(8, len(attributes))
	}
	if err := job.Hold(bytes, "the proportions of the profiles"); err != nil {
		return nil, err
	}
	changed := &Model{Summary: m.Summary, Items: m.Items, Population: Population{Classes: classes}}
	for _, attributes := range blocks {
		profiles := 1 << len(attributes)
		changed.Population.Blocks = append(changed.Population.Blocks, Block{q.Names(attributes), slices.Repeat([]float64{1 / float64(profiles)}, profiles)})
		for _, name := range q.Names(attributes) {
			changed.Population.Attributes = append(changed.Population.Attributes, Attribute{Name: name})
		}
	}
	if err = changed.prepare(); err == nil && classes != Uniform {
		err = changed.estimateClasses(job, data)
	}
	changed.Population.setPrevalences()
	return changed, err
}

func (m *Model) estimateClasses(job *work.Job, data *response.Data) error {
	if data == nil {
		return errors.New("there are no responses here to estimate the classes from; use 'classes=uniform'")
	}
	matched, err := model.Match(job, m, data)
	if err != nil {
		return err
	}
	for b, block := range matched.Blocks {
		shares := m.Population.Blocks[b].Proportions
		// The estimate from a few persons would put everyone in their profiles,
		// so a prior worth up to eight holds it near the uniform.
		mixture := &mixture{block.LogP, min(8, 200/block.Respondents()) / float64(len(shares))}
		roots := make([]float64, len(shares))
		engine.ToRoots(roots, shares)
		estimate, err := block.Layout.EM(job, mixture, roots, engine.Control{Tolerance: 2e-4})
		if err != nil {
			return err
		}
		engine.FromRoots(shares, estimate.X)
	}
	return nil
}

// mixture is the [engine.Model] of class proportions with the items fixed.
type mixture struct {
	logP         engine.Table
	priorPersons float64 // in each class
}

func (m *mixture) Points() int { return m.logP.Points }

func (m *mixture) Fill(x []float64, logP engine.Table) (float64, error) {
	copy(logP.Values, m.logP.Values)
	engine.FromRoots(logP.Row(0), x)
	logP.Rows(0, 1).Log()
	return m.priorPersons * floats.Sum(logP.Row(0)), nil
}

func (m *mixture) Maximise(_ []float64, counts engine.Table, next []float64) error {
	floats.AddConst(m.priorPersons, counts.Row(0))
	engine.ToRoots(next, counts.Row(0))
	return nil
}

func (*mixture) Confine(x, plain []float64)              { engine.ConfineRoots(x, plain) }
func (*mixture) Distance(x, y []float64) float64         { return floats.Distance(x, y, math.Inf(1)) }
func (*mixture) Revise([]float64, float64) (bool, error) { return false, nil }
