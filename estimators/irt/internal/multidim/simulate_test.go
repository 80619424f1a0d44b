package multidim

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func newJob() *work.Job { return work.New(context.Background()) }

// design says what to simulate.
type design struct {
	model *itemmodel.Model
	// Each of the subscales has length items. With general, all items measure one more dimension.
	subscales, length int
	general           bool
	correlation       float64
	persons           int
}

func (d design) measures() (measures [][]int, dimensions int) {
	for item := range d.subscales * d.length {
		if d.general {
			measures = append(measures, []int{0, 1 + item%d.subscales})
			dimensions = d.subscales + 1
		} else {
			measures = append(measures, []int{item % d.subscales})
			dimensions = d.subscales
		}
	}
	return measures, dimensions
}

// simulate returns answers that follow the design, and the spec of the true model.
func (d design) simulate(t testing.TB, seed uint64) (*response.Data, Spec) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 7))
	measures, dimensions := d.measures()
	structure, err := Confirmatory(measures, dimensions, AllButNested)
	if err != nil {
		t.Fatal(err)
	}
	population := standardNormal(structure.Order.Core, dimensions)
	for j := range structure.Order.Core {
		for k := range j {
			*population.Core.At(j, k) = d.correlation
		}
	}
	sampler, err := propagation.NewSampler(population)
	if err != nil {
		t.Fatal(err)
	}
	axes, curves := d.items(structure, random)
	data := &response.Data{Items: make([]response.ID, len(axes)), Persons: make([]response.ID, d.persons)}
	evaluator := itemmodel.Evaluator{Nodes: make([]float64, kernel.Block)}
	theta := make([]float64, dimensions)
	for range d.persons {
		sampler.Draw(random, theta)
		answers := make([]response.Cell, len(axes))
		for item, axis := range axes {
			evaluator.Nodes[0] = axis.At(theta)
			answers[item] = response.NewCell(item, drawScore(evaluator.Probabilities(curves[item]), random))
		}
		data.Answers = append(data.Answers, answers)
	}
	if err := data.Count(newJob()); err != nil {
		t.Fatal(err)
	}
	spec := Spec{Structure: structure, FixedSlope: 1, Prior: model.Auto}
	for item, tally := range data.Tallies {
		spec.Items = append(spec.Items, parameter.ItemSpec{Model: d.model, Steps: curves[item].Steps, Tally: tally})
	}
	return data, spec
}

func (d design) items(structure Structure, random *rand.Rand) (axes []propagation.Axis, curves []itemmodel.Curve) {
	for _, dimensions := range structure.Measures {
		axis := propagation.Axis{Dimensions: dimensions}
		for range dimensions {
			slope := math.Exp(0.1 + 0.3*random.NormFloat64())
			if d.model.Slope == itemmodel.Fixed {
				slope = 1
			}
			axis.Weights = append(axis.Weights, slope)
		}
		b := 0.8 * random.NormFloat64()
		reported := itemmodel.Reported{A: 1, B: b, C: 0.2}
		if d.model.Polytomous {
			reported.Steps = []float64{b - 1, b, b + 1}
		}
		axes = append(axes, axis)
		curves = append(curves, d.model.Curve(reported))
	}
	return axes, curves
}
