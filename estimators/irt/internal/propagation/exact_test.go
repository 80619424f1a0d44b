package propagation

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// testItem is a 3PL item on an axis.
type testItem struct {
	axis                       int
	slope, intercept, guessing float64
}

func (it testItem) chance(z float64, score int) float64 {
	right := it.guessing + (1-it.guessing)/(1+math.Exp(-it.slope*z-it.intercept))
	if score == 1 {
		return right
	}
	return 1 - right
}

// scenario is a model and some answers that follow it.
type scenario struct {
	model Model
	items []testItem
	data  *response.Data
}

func equicorrelated(core, testlets int, correlation float64) Normal {
	n := Normal{Mean: make([]float64, core+testlets), Core: engine.NewSymmetric(core)}
	for d := range core {
		for e := range d {
			*n.Core.At(d, e) = correlation
		}
		*n.Core.At(d, d) = 1
	}
	for range testlets {
		n.Testlets = append(n.Testlets, 1)
	}
	return n
}

// subscales has so many items on each dimension alone.
func subscales(seed uint64, dimensions, length int, correlation, guessing float64) *scenario {
	s := &scenario{model: Model{Groups: []Normal{equicorrelated(dimensions, 0, correlation)}}}
	random := rand.New(rand.NewPCG(seed, 1))
	for d := range dimensions {
		s.model.Axes = append(s.model.Axes, Axis{Dimensions: []int{d}, Weights: []float64{1}})
		for range length {
			s.items = append(s.items, testItem{d, 0.8 + 1.2*random.Float64(), random.NormFloat64(), guessing})
		}
	}
	return s
}

// bifactor has a general dimension and two testlets, with an axis for each item.
func bifactor(seed uint64, length int, guessing float64) *scenario {
	s := &scenario{model: Model{Groups: []Normal{equicorrelated(1, 2, 0)}}}
	random := rand.New(rand.NewPCG(seed, 1))
	for item := range 2 * length {
		sin, cos := math.Sincos(0.3 + 0.6*random.Float64())
		s.model.Axes = append(s.model.Axes, Axis{Dimensions: []int{0, 1 + item%2}, Weights: []float64{cos, sin}})
		s.items = append(s.items, testItem{item, 1 + 1.2*random.Float64(), random.NormFloat64(), guessing})
	}
	return s
}

// harder moves every item up by so many SDs, where most right answers are guesses.
func (s *scenario) harder(by float64) *scenario {
	for i := range s.items {
		s.items[i].intercept -= by * s.items[i].slope
	}
	return s
}

// root returns the Cholesky factor of the population's covariance.
func (s *scenario) root() *mat.TriDense {
	population := s.model.Groups[0]
	covariance := mat.NewSymDense(len(population.Mean), nil)
	for d := range population.Mean {
		for e := range d + 1 {
			covariance.SetSym(d, e, population.Covariance(d, e))
		}
	}
	var cholesky mat.Cholesky
	cholesky.Factorize(covariance)
	root := &mat.TriDense{}
	cholesky.LTo(root)
	return root
}

func (s *scenario) transform(root *mat.TriDense, standard []float64) []float64 {
	theta := mat.NewVecDense(len(standard), nil)
	theta.MulVec(root, mat.NewVecDense(len(standard), standard))
	floats.Add(theta.RawVector().Data, s.model.Groups[0].Mean)
	return theta.RawVector().Data
}

func (s *scenario) simulate(seed uint64, persons int) *scenario {
	random := rand.New(rand.NewPCG(seed, 2))
	root := s.root()
	s.data = &response.Data{Items: make([]response.ID, len(s.items)), Persons: make([]response.ID, persons)}
	for range persons {
		standard := make([]float64, len(s.model.Groups[0].Mean))
		for d := range standard {
			standard[d] = random.NormFloat64()
		}
		theta := s.transform(root, standard)
		var answers []response.Cell
		for i, item := range s.items {
			score := 0
			if random.Float64() < item.chance(s.model.Axes[item.axis].At(theta), 1) {
				score = 1
			}
			answers = append(answers, response.NewCell(i, score))
		}
		s.data.Answers = append(s.data.Answers, answers)
	}
	_ = s.data.Count(work.New(context.Background())) // which fails only when cancelled
	return s
}

func (s *scenario) curve(item int) itemmodel.Curve {
	it := s.items[item]
	return itemmodel.ThreePL.NewCurve(1).With([]float64{it.slope, it.intercept, it.guessing})
}

func (s *scenario) tables(t testing.TB, points int) *Tables[float64] {
	t.Helper()
	categories := make([]int, len(s.items))
	axisOf := make([]int, len(s.items))
	for i, item := range s.items {
		categories[i] = 2
		axisOf[i] = item.axis
	}
	layout, err := NewLayout(work.New(context.Background()), s.data, categories, axisOf)
	if err != nil {
		t.Fatal(err)
	}
	grid := NewGrid(s.model, Resolution{Points: points, Reach: 7})
	tables, err := Tabulate[float64](work.New(context.Background()), layout, s.model, grid, s.curve)
	if err != nil {
		t.Fatal(err)
	}
	return tables
}

// exactPosterior is one person's by quadrature over all dimensions at once.
type exactPosterior struct {
	loglik    float64
	means, sd []float64
}

// exact uses a product grid on the independent variables from which θ is made.
func (s *scenario) exact() []exactPosterior {
	const side, spacing = 25, 0.45
	dimensions := len(s.model.Groups[0].Mean)
	root := s.root()
	points := int(math.Pow(side, float64(dimensions)))
	prior := make([]float64, points)
	thetas := engine.NewTable(dimensions, points)
	chances := engine.NewTable(2*len(s.items), points)
	for point := range points {
		standard := make([]float64, dimensions)
		for d, rest := 0, point; d < dimensions; d, rest = d+1, rest/side {
			standard[d] = float64(rest%side-side/2) * spacing
		}
		prior[point] = math.Exp(-floats.Dot(standard, standard) / 2)
		theta := s.transform(root, standard)
		for d := range theta {
			thetas.Row(d)[point] = theta[d]
		}
		for row := range chances.Len() {
			item := s.items[row/2]
			chances.Row(row)[point] = item.chance(s.model.Axes[item.axis].At(theta), row%2)
		}
	}
	floats.Scale(1/floats.Sum(prior), prior)
	var posteriors []exactPosterior
	weights := make([]float64, points)
	weighted := make([]float64, points)
	for _, answers := range s.data.Answers {
		copy(weights, prior)
		for _, cell := range answers {
			floats.Mul(weights, chances.Row(2*cell.Item()+cell.Score()))
		}
		total := floats.Sum(weights)
		p := exactPosterior{loglik: math.Log(total)}
		for d := range dimensions {
			floats.MulTo(weighted, weights, thetas.Row(d))
			mean := floats.Sum(weighted) / total
			p.means = append(p.means, mean)
			p.sd = append(p.sd, math.Sqrt(floats.Dot(weighted, thetas.Row(d))/total-mean*mean))
		}
		posteriors = append(posteriors, p)
	}
	return posteriors
}

// discrepancy is the largest error of a person's mean and SD, and the average error of their log-likelihood.
type discrepancy struct{ mean, sd, loglik, uncorrected float64 }

func (s *scenario) discrepancy(t testing.TB) (worst discrepancy) {
	solver := s.tables(t, 48).NewSolver()
	for person, exact := range s.exact() {
		solver.Solve(person, nil, Converged)
		for d := range exact.means {
			worst.mean = max(worst.mean, math.Abs(solver.Mean(d)-exact.means[d]))
			worst.sd = max(worst.sd, math.Abs(math.Sqrt(solver.Covariance(d, d))-exact.sd[d]))
		}
		solver.Solve(person, nil, Accuracy{Absolute: 1e-6})
		miss := solver.LogLikelihood() - exact.loglik
		worst.uncorrected += math.Abs(miss) / float64(len(s.data.Answers))
		worst.loglik += math.Abs(miss+solver.leadingError()) / float64(len(s.data.Answers))
	}
	return worst
}

var seeds = flag.Uint64("seeds", 1, "the number of banks of each design that are held against quadrature")

// The bounds are those of docs/dimensions.md, which hold with -seeds 20.
func TestPosteriorsMatchExactQuadrature(t *testing.T) {
	for _, c := range []struct {
		name string
		bank func(seed uint64) *scenario
		most discrepancy
	}{
		{
			"2 scales of 3, 0.5", func(s uint64) *scenario { return subscales(s, 2, 3, 0.5, 0) },
			discrepancy{mean: 1e-5, sd: 1e-5, loglik: 1e-5},
		},
		{
			"2 scales of 3, 0.95", func(s uint64) *scenario { return subscales(s, 2, 3, 0.95, 0) },
			discrepancy{mean: 1e-4, sd: 2e-4, loglik: 2e-5},
		},
		{
			"3 scales of 3, 0.95", func(s uint64) *scenario { return subscales(s, 3, 3, 0.95, 0) },
			discrepancy{mean: 2e-4, sd: 4e-4, loglik: 1e-4},
		},
		{
			"3 scales of 3, 0.95, 3PL", func(s uint64) *scenario { return subscales(s, 3, 3, 0.95, 0.2) },
			discrepancy{mean: 0.004, sd: 0.005, loglik: 4e-4},
		},
		{
			"2 scales of 10, 0.95, 3PL", func(s uint64) *scenario { return subscales(s, 2, 10, 0.95, 0.2) },
			discrepancy{mean: 4e-4, sd: 0.002, loglik: 1e-4},
		},
		{
			"bifactor, 2 of 5", func(s uint64) *scenario { return bifactor(s, 5, 0) },
			discrepancy{mean: 0.001, sd: 0.005, loglik: 4e-4},
		},
		{
			"bifactor, 2 of 8, 3PL", func(s uint64) *scenario { return bifactor(s, 8, 0.2) },
			discrepancy{mean: 0.03, sd: 0.03, loglik: 0.003},
		},
		{
			"bifactor, 2 of 8, 3PL, 2 SDs too hard", func(s uint64) *scenario { return bifactor(s, 8, 0.2).harder(2) },
			discrepancy{mean: 0.06, sd: 0.06, loglik: 0.005},
		},
	} {
		var worst discrepancy
		for seed := range *seeds {
			d := c.bank(seed).simulate(seed, 200).discrepancy(t)
			worst = discrepancy{
				mean: max(worst.mean, d.mean), sd: max(worst.sd, d.sd),
				loglik: max(worst.loglik, d.loglik), uncorrected: max(worst.uncorrected, d.uncorrected),
			}
		}
		t.Logf("%s: %+.5f", c.name, worst)
		if !(worst.mean < c.most.mean && worst.sd < c.most.sd && worst.loglik < c.most.loglik) {
			t.Errorf("%s: the errors are %v, and the bounds %v", c.name, worst, c.most)
		}
	}
}
