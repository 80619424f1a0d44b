package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// randomProblem has booklets, holes, groups, weights and polytomous items, as the seed decides.
func randomProblem(t testing.TB, job *work.Job, seed uint64, persons, items, points int) (*Layout, Table) {
	random := rand.New(rand.NewPCG(seed, 1))
	data := &response.Data{
		Persons: make([]response.ID, persons),
		Items:   make([]response.ID, items),
		Groups:  make([]response.ID, 1+seed%2),
	}
	categories := make([]int, items)
	booklets := 1 + int(seed/2%3)
	holes := []float64{0, 0.05, 0.9}[seed/6%3]
	for item := range categories {
		categories[item] = 2 + int(seed/18%2)*random.IntN(3)
	}
	for person := range persons {
		var answers []response.Cell
		for _, item := range random.Perm(items) {
			if (item%booklets == person%booklets || item < 3) && random.Float64() >= holes {
				answers = append(answers, response.NewCell(item, random.IntN(categories[item])))
			}
		}
		data.Answers = append(data.Answers, answers)
		data.Group = append(data.Group, int32(person%len(data.Groups)))
		data.Weights = append(data.Weights, float64(1+int(seed%5/4)*random.IntN(4)))
	}
	if err := data.Count(job); err != nil {
		t.Fatal(err)
	}
	l, err := NewLayout(job, data, categories, points)
	if err != nil {
		t.Fatal(err)
	}
	logP := NewTable(l.Rows(), points)
	for i := range logP.Values {
		logP.Values[i] = -3 * random.Float64()
	}
	return l, logP
}

// textbook is the E step with no bundles, chunks or kernels.
func textbook(l *Layout, logP Table) (counts Table, loglik float64) {
	counts = NewTable(l.Rows(), logP.Points)
	for person := range l.Data.Answers {
		rows := l.appendRows(nil, person)
		joint := make([]float64, logP.Points)
		for _, row := range rows {
			floats.Add(joint, logP.Row(int(row)))
		}
		marginal := floats.LogSumExp(joint)
		loglik += l.Data.Weight(person) * marginal
		for _, row := range rows {
			for q := 0; q < len(joint) && len(rows) > 1; q++ {
				counts.Row(int(row))[q] += l.Data.Weight(person) * math.Exp(joint[q]-marginal)
			}
		}
	}
	return counts, loglik
}

func TestEStepEqualsTheTextbookOnAnyThreads(t *testing.T) {
	bundled := 0
	for seed := range uint64(36) {
		job := work.New(t.Context())
		l, logP := randomProblem(t, job, seed, 3000, 14, []int{3, 40, 128, 300}[seed%7%4])
		want, wantLoglik := textbook(l, logP)
		bundled += min(1, len(l.bundled))
		for tolerance, step := range map[float64]func(*work.Job, *Layout) eStep{
			1e-4:  expecter[float32],
			1e-11: expecter[float64],
		} {
			var first []float64
			for _, job.Threads = range []int{1, 5} {
				got := NewTable(l.Rows(), logP.Points)
				loglik, err := step(job, l)(logP, got, nil)
				if err != nil || math.Abs(loglik/wantLoglik-1) > tolerance/100 || !floats.EqualApprox(got.Values,
					want.Values, 20*tolerance) {
					t.Fatalf("seed %d: log-likelihood %v, want %v; counts differ by %g; %v", seed, loglik, wantLoglik,
						floats.Distance(got.Values, want.Values, math.Inf(1)), err)
				}
				if first != nil && !slices.Equal(first, append(got.Values, loglik)) {
					t.Fatalf("seed %d: the result depends on the threads", seed)
				}
				first = append(got.Values, loglik)
			}
		}
	}
	if bundled < 12 {
		t.Errorf("only %d of the problems have bundles", bundled)
	}
}

// A linear map of n dimensions is solved exactly once the history spans them.
func TestAndersonSolvesALinearIteration(t *testing.T) {
	rates := []float64{0.99, 0.9, 0.5}
	x := make([]float64, 3)
	g := make([]float64, 3)
	history := newAnderson(3)
	for range 12 {
		for i, rate := range rates {
			g[i] = 1 + rate*(x[i]-1)
		}
		history.extrapolate(x, g, nil)
	}
	if !floats.EqualApprox(x, []float64{1, 1, 1}, 1e-5) {
		t.Errorf("got %v; plain steps would have reached 0.11 in the first", x)
	}
}

// With more rates than the history can hold, stretches that undo each rate still solve the map.
func TestStretchesSolveWhatTheHistoryCannot(t *testing.T) {
	const n, steps = 200, 6
	progress := floats.LogSpan(make([]float64, n), 0.05, 0.9)
	inverses := slices.Repeat([]float64{1}, n)
	floats.Div(inverses, progress)
	errorAfter := func(stretches []float64) float64 {
		x := make([]float64, n)
		g := make([]float64, n)
		history := newAnderson(n)
		for range steps {
			for i, share := range progress {
				g[i] = x[i] + share*(1-x[i])
			}
			history.extrapolate(x, g, stretches)
		}
		floats.AddConst(-1, x)
		return floats.Norm(x, math.Inf(1))
	}
	if plain, stretched := errorAfter(nil), errorAfter(inverses); plain < 0.01 || stretched > 1e-6 {
		t.Errorf("the error is %g with stretches and %g without", stretched, plain)
	}
}

func TestConcentrationIsTheMeanPosteriorOfAPointsOwnPersons(t *testing.T) {
	job := work.New(t.Context())
	l, logP := randomProblem(t, job, 1, 3000, 14, 40)
	sums := make([]float64, logP.Points)
	want := make([]float64, logP.Points)
	posterior := make([]float64, logP.Width)
	for person, answers := range l.Data.Answers {
		l.Posterior(logP, l.Data.GroupOf(person), person, posterior)
		for q := 0; len(answers) > 0 && q < logP.Points; q++ {
			sums[q] += l.Data.Weight(person) * posterior[q]
			want[q] += l.Data.Weight(person) * posterior[q] * posterior[q]
		}
	}
	floats.Div(want, sums)
	if _, got, err := l.ExpectWithConcentration(job, logP); err != nil || !floats.EqualApprox(got, want, 1e-10) {
		t.Errorf("got %v, want %v; %v", got, want, err)
	}
}

func TestInvertMarksWhatIsNotDetermined(t *testing.T) {
	// The first two parameters enter only through their sum.
	s := Symmetric{3, []float64{1, 0, 0, 1, 1, 0, 0, 0, 4}}
	s.Invert()
	if !math.IsNaN(*s.At(0, 0)) || !math.IsNaN(*s.At(1, 1)) || math.Abs(*s.At(2, 2)-0.25) > 1e-5 {
		t.Errorf("got %v", s.Values)
	}
}

func BenchmarkEStep(b *testing.B) {
	for name, points := range map[string]int{"48 points": 48, "1024 points": 1024} {
		b.Run(name, func(b *testing.B) {
			job := work.New(b.Context())
			l, logP := randomProblem(b, job, 0, 10_000, 50, points)
			step := expecter[float32](job, l)
			counts := NewTable(l.Rows(), points)
			for b.Loop() {
				if _, err := step(logP, counts, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
