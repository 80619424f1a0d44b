package scoring

import (
	"context"
	"math"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

func newJob() *work.Job { return work.New(context.Background()) }

// routes returns the pattern as one person's responses, twice: with too few answers for a table, and with many.
func (p pattern) routes() map[string]*Responses {
	var items []Item
	var cells []response.Cell
	for i, a := range p {
		items = append(items, a.item())
		for range a.Times {
			cells = append(cells, response.NewCell(i, a.Score))
		}
	}
	return map[string]*Responses{
		"own nodes": {Items: items, Data: &response.Data{Answers: [][]response.Cell{cells}}},
		"table":     {Items: items, Data: &response.Data{Answers: [][]response.Cell{cells}, Cells: 1e6}},
	}
}

func checkMoments(t rapid.TB, route string, got, want Estimate) {
	// The brute force is good to about 1e-4 of the SD.
	if tolerance := 1e-3 * want.SE; !(math.Abs(got.Theta-want.Theta) < tolerance &&
		math.Abs(got.SE-want.SE) < tolerance) {
		t.Fatalf("%s: got %v, want %v", route, got, want)
	}
}

func TestEAPAndMAPMatchBruteForceOnWildBanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := wild.pattern(t)
		prior := drawPrior(t)
		points, logs := p.posterior(prior)
		want := trapezoidMoments(points, logs)
		top := floats.Max(logs)
		for route, responses := range p.routes() {
			means, err := responses.EAP(newJob(), []Prior{prior})
			if err != nil {
				t.Fatal(err)
			}
			checkMoments(t, route, means[0], want)

			modes, err := responses.Modes(newJob(), Posterior, []Prior{prior})
			if err != nil {
				t.Fatal(err)
			}
			height := p.logLikelihood(modes[0].Theta) + prior.logNormal(modes[0].Theta)
			if !(height > top-1e-6-1e-12*math.Abs(top)) || !(modes[0].SE > 0) {
				t.Fatalf("%s: MAP is %v at %v, but %v has %v", route, modes[0], height, points[floats.MaxIdx(logs)],
					top)
			}
		}
	})
}

func TestARunningEstimateMatchesBruteForceOnWildBanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dropped := wild.item(t)
		p := wild.pattern(t)
		prior := drawPrior(t)
		running := NewRunning(prior, 0)
		running.Add(Answer{Item: dropped.item()})
		for _, a := range p {
			if _, err := running.Estimate(context.Background().Err); err != nil {
				t.Fatal(err)
			}
			for range a.Times {
				running.Add(Answer{Item: a.item(), Score: a.Score})
			}
		}
		running.DropOldest()
		got, err := running.Estimate(context.Background().Err)
		if err != nil {
			t.Fatal(err)
		}
		checkMoments(t, "running", got, trapezoidMoments(p.posterior(prior)))
	})
}

// Were all the right answers guesses, the likelihood would be e⁻⁴⁶ of its peak, but over a million logits.
func TestAWidePlateauOfGuessesCountsInTheSD(t *testing.T) {
	item := func(a, b, c float64) plainItem {
		return plainItem{Model: itemmodel.ThreePL, Reported: itemmodel.Reported{A: a, B: b, C: c}}
	}
	p := pattern{
		{plainItem: item(-0.5, -0.687, 0.25), Score: 0, Times: 10},
		{plainItem: item(-0.274, -0.006, 0.2), Score: 1, Times: 40},
	}
	prior := Prior{SD: 1e6}
	running := NewRunning(prior, 0)
	for _, a := range p {
		for range a.Times {
			running.Add(Answer{Item: a.item(), Score: a.Score})
		}
	}
	got, err := running.Estimate(context.Background().Err)
	if err != nil {
		t.Fatal(err)
	}
	checkMoments(t, "running", got, trapezoidMoments(p.posterior(prior)))
}

func TestMLMatchesBruteForceOnWildBanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := wild.pattern(t)
		points := p.points(Span{Low: -300, High: 300}, 40)
		logs := make([]float64, len(points))
		for i, theta := range points {
			logs[i] = p.logLikelihood(theta)
		}
		top := floats.Max(logs)
		limit := max(p.logLikelihood(-1e7), p.logLikelihood(1e7))
		tolerance := 1e-5 + 1e-10*math.Abs(top)
		for route, responses := range p.routes() {
			modes, err := responses.Modes(newJob(), Likelihood, nil)
			if err != nil {
				t.Fatal(err)
			}
			height := limit
			if !math.IsNaN(modes[0].Theta) {
				height = p.logLikelihood(modes[0].Theta)
			}
			if height < max(top, limit)-tolerance {
				t.Fatalf("%s: ML is %v at %v; %v has %v and the limit is %v",
					route, modes[0], height, points[floats.MaxIdx(logs)], top, limit)
			}
		}
	})
}

// Warm's weight w has (ln w)′ = J/2I, which the brute force integrates.
func TestWLEMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := rough.pattern(t)
		nodes := Span{Low: -7, High: 7}.Nodes(701)
		logWeights := make([]float64, len(nodes))
		heights := make([]float64, len(nodes))
		for q, theta := range nodes {
			if q > 0 {
				information, bias := p.information((nodes[q-1] + theta) / 2)
				logWeights[q] = logWeights[q-1] + (theta-nodes[q-1])*bias/(2*information)
			}
			heights[q] = p.logLikelihood(theta) + logWeights[q]
		}
		for route, responses := range p.routes() {
			modes, err := responses.Modes(newJob(), WeightedLikelihood, nil)
			if err != nil || math.IsNaN(modes[0].Theta) {
				t.Fatal(route, modes, err)
			}
			got := modes[0]
			information, bias := p.information(got.Theta)
			if information < 1e-4 {
				continue
			}
			gradient := (p.logLikelihood(got.Theta+1e-5)-p.logLikelihood(got.Theta-1e-5))/2e-5 + bias/(2*information)
			if math.Abs(gradient) > 1e-3*(1+information) || math.Abs(got.SE*math.Sqrt(information)-1) > 1e-3 {
				t.Fatalf("%s: at %v Warm's equation gives %v and the information is %v", route, got, gradient,
					information)
			}
			if math.Abs(got.Theta) < 6.9 {
				height := p.logLikelihood(got.Theta) + valueAt(nodes, logWeights, got.Theta)
				if best := floats.MaxIdx(heights); height < heights[best]-0.01 {
					t.Fatalf("%s: WLE is %v at %v, but %v has %v", route, got, height, nodes[best], heights[best])
				}
			}
		}
	})
}

// A model that is added to the registry must be of one of the two classes that this package knows.
func TestEveryItemModelKeepsItsProbabilities(t *testing.T) {
	nodes := Span{Low: -4, High: 4}.Nodes(16)
	for _, m := range itemmodel.All() {
		counts := []float64{30, 50}
		if m.Polytomous {
			counts = []float64{30, 50, 10, 25}
		}
		curve := m.Start(len(counts)-1, counts, 1.3)
		want := (&itemmodel.Evaluator{Nodes: nodes}).Probabilities(curve).Values
		if got := new(evaluator).probabilities(nodes, &Answer{Item: NewItem(curve)}); !floats.EqualApprox(got, want,
			1e-12) {
			t.Errorf("%s: got %v, want %v", m.Name, got, want)
		}
	}
}

func TestTheCommonGridHoldsEveryPosterior(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := wildness{slopes: []float64{0.5, 1, 3}, places: []float64{3, 12}}.pattern(t)
		prior := Prior{SD: rapid.SampledFrom([]float64{0.3, 1, 30}).Draw(t, "sd")}
		nodes, err := p.routes()["own nodes"].CommonGrid(newJob(), []Prior{prior})
		if err != nil {
			t.Fatal(err)
		}
		logs := make([]float64, len(nodes))
		for q, theta := range nodes {
			logs[q] = p.logLikelihood(theta) + prior.logNormal(theta)
		}
		checkMoments(t, "common grid", trapezoidMoments(nodes, logs), trapezoidMoments(p.posterior(prior)))
	})
}

// The table for 200,000 items would take gigabytes; a limit of one megabyte leaves room for none.
func TestMemoryFollowsTheAnswers(t *testing.T) {
	const items, persons = 200_000, 2000
	r := &Responses{Data: &response.Data{Answers: make([][]response.Cell, persons), Cells: items}}
	for i := range items {
		r.Items = append(r.Items, Binary(0.5+float64(i%7)/4, float64(i%11-5)/2, float64(i%2)/5))
		r.Data.Answers[i%persons] = append(r.Data.Answers[i%persons], response.NewCell(i, min(i/persons%3, 1)))
	}
	job := newJob()
	job.MaxMemory = 1 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	estimates, err := r.Modes(job, WeightedLikelihood, nil)
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; err != nil || bytes > 40*items || math.IsNaN(estimates[0].Theta) {
		t.Errorf("%d bytes, %v, %v", bytes, estimates[0], err)
	}
}
