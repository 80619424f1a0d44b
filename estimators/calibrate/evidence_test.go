package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// prepared stops a calibration just before its first item.
func (f fieldTest) prepared(t *testing.T, options Options) (*calibration, []*newItem) {
	t.Helper()
	c, items, err := prepare(newJob(), f.Bank, f.data, options)
	if err != nil {
		t.Fatal(err)
	}
	return c, items
}

// vector returns the Q-vector of the attributes whose bits are set.
func vector(mask int) (q []int) {
	for attribute := 0; mask>>attribute > 0; attribute++ {
		if mask>>attribute&1 == 1 {
			q = append(q, attribute)
		}
	}
	return q
}

// byBayesRule returns a person's posterior of a Q-vector's patterns, from their old answers but that to one item.
func (f fieldTest) byBayesRule(person int32, q []int, without int) []float64 {
	posterior := make([]float64, 1<<len(q))
	for profile, mass := range f.Bank.Population.Blocks[0].Proportions {
		for _, cell := range f.data.Answers[person] {
			if cell.Item() < len(f.Bank.Items) && cell.Item() != without {
				p := scenario.Chance(&f.Bank.Items[cell.Item()], f.Attributes, profile)
				mass *= [2]float64{1 - p, p}[cell.Score()]
			}
		}
		pattern := 0
		for bit, attribute := range q {
			pattern |= profile >> attribute & 1 << bit
		}
		posterior[pattern] += mass
	}
	floats.Scale(1/floats.Sum(posterior), posterior)
	return posterior
}

func TestPatternsFollowBayesRule(t *testing.T) {
	design := usual(cdm.GDINA, 6, 50)
	design.TestLength = 5
	design.Correlation = 0.5
	f := give(t, design, 1, 50)
	c, items := f.prepared(t, Options{})
	s := c.newSample()
	rapid.Check(t, func(t *rapid.T) {
		s.load(items[0].takers)
		q := vector(rapid.IntRange(1, 63).Draw(t, "attributes"))
		taker := rapid.IntRange(0, len(s.persons)-1).Draw(t, "taker")
		person := s.persons[taker]
		for _, m := range []*marginals{c.blocks[0], c.ownMarginals(s, q, len(q))} {
			got := s.patterns(m, q, false)
			for pattern, want := range f.byBayesRule(person, q, -1) {
				if math.Abs(got.Row(pattern)[taker]-want) > 1e-12 {
					t.Fatalf("pattern %d has %v; want %v", pattern, got.Row(pattern)[taker], want)
				}
			}
		}

		// An old answer can be divided out again.
		isNew := func(cell response.Cell) bool { return cell.Item() >= len(f.Bank.Items) }
		cell := rapid.SampledFrom(slices.DeleteFunc(slices.Clone(f.data.Answers[person]), isNew)).Draw(t, "answer")
		var alone takers
		alone[cell.Score()] = []int32{person}
		s.load(alone)
		all := vector(63)
		got := marginalise(c.patternsBefore(s, c.blocks[0], all, &f.Bank.Items[cell.Item()]), all, q)
		for pattern, want := range f.byBayesRule(person, q, cell.Item()) {
			if math.Abs(got.Row(pattern)[0]-want) > 1e-10 {
				t.Fatalf("without the answer, pattern %d has %v; want %v", pattern, got.Row(pattern)[0], want)
			}
		}
	})
}

// drawItem draws the chances of success from the prior, as its definition says.
func (p *itemPrior) drawItem(size int, random *rand.Rand) []float64 {
	c := p.components[0]
	if random.Float64() > c.weight {
		c = p.components[1]
	}
	slope := c.covariance / c.baselineVariance
	baseline := math.Sqrt(c.baselineVariance) * random.NormFloat64()
	effect := slope*baseline + math.Sqrt(c.effectVariance-slope*c.covariance)*random.NormFloat64()
	f := family(model.Pick(floats.CumSum(make([]float64, families), p.shares[:]), random))
	shape := min(f, saturated).draw(size, random)
	if drawn := p.shapes[size](); f == fromBank && len(drawn.sources) > 0 {
		column := drawn.ends[saturated] + random.IntN(len(drawn.sources))
		for pattern := range shape {
			shape[pattern] = drawn.values.Row(pattern)[column]
		}
	}
	for i, height := range shape {
		shape[i] = chance(c.baseline + baseline + (c.effect+effect)*height + errorSD*random.NormFloat64())
	}
	return shape
}

// The closed form is set against the exact likelihood, averaged over many items
// drawn from the prior. The posteriors are compared in total variation, which
// bounds the error in q_prob that the parabola and the finite draws leave.
func TestPosteriorMatchesMonteCarlo(t *testing.T) {
	const draws, items = 20_000, 9
	for _, length := range []int{3, 12} {
		design := usual(cdm.GDINA, 3, 300)
		design.TestLength = length
		f := give(t, design, items, 80)
		c, targets := f.prepared(t, Options{})
		s := c.newSample()
		random := rand.New(rand.NewPCG(1, 2))
		var drawn [4][draws][]float64
		for i := range 3 * draws {
			drawn[1+i%3][i/3] = c.itemPrior.drawItem(1+i%3, random)
		}
		for _, target := range targets {
			s.load(target.takers)
			var got, want []float64
			for mask := 1; mask < 8; mask++ {
				q := vector(mask)
				patterns := s.patterns(c.blocks[0], q, false)
				logs := make([]float64, draws)
				for i, p := range drawn[len(q)] {
					s.predict(patterns, p)
					logs[i] = s.logLikelihood()
				}
				want = append(want, c.qPrior.logProbability(q, 0)+floats.LogSumExp(logs)-math.Log(draws))
				got = append(got, c.qPrior.logProbability(q, 0)+c.logEvidence(s, patterns, nil))
			}
			gotTotal := floats.LogSumExp(got)
			wantTotal := floats.LogSumExp(want)
			distance := 0.0
			for i := range got {
				distance += math.Abs(math.Exp(got[i]-gotTotal)-math.Exp(want[i]-wantTotal)) / 2
			}
			if !(distance < 0.1 && math.Abs(gotTotal-wantTotal) < 0.5) {
				t.Errorf("test of %d, item %s: log-posteriors %.2f; want %.2f", length, target.id, got, want)
			}
		}
	}
}

// Where items come from the prior itself, the number of right Q-vectors in any
// band of q_prob is a sum of Bernoulli variables with those means.
func TestQProbIsTheShareThatIsRight(t *testing.T) {
	design := usual(cdm.GDINA, 4, 500)
	design.TestLength = 8
	f := give(t, design, 1, 30)
	c, _ := f.prepared(t, Options{})
	random := rand.New(rand.NewPCG(3, 4))
	cumulative := make([]float64, 16)
	for mask := 1; mask < 16; mask++ {
		cumulative[mask] = cumulative[mask-1] + math.Exp(c.qPrior.logProbability(vector(mask), 0))
	}
	f.truth = f.Write(design.Bank, 1500)
	for i, old := range f.truth {
		f.truth[i] = cdm.NewItem(old.ID, cdm.GDINA, "",
			(&cdm.QMatrix{Attributes: f.Attributes}).Names(vector(model.Pick(cumulative, random))))
		for pattern, p := range c.itemPrior.drawItem(len(f.truth[i].Attributes), random) {
			f.truth[i].Patterns[pattern].P = model.Number(p)
		}
	}
	var err error
	f.data, err = f.Seed(f.truth, 80)
	if err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{Bayes, JEA} {
		var excess, variance [3]float64
		got := f.run(t, Options{Method: method})
		for i, it := range got {
			p := float64(it.QProb)
			band := min(int(3*p), 2)
			excess[band] = excess[band] - p
			variance[band] = variance[band] + p*(1-p)
			if f.right(got, i) {
				excess[band]++
			}
		}
		for band := range excess {
			if z := excess[band] / math.Sqrt(variance[band]); !(math.Abs(z) < 3.5) {
				t.Errorf("%s: in third %d of q_prob the share that is right is off by %.1f standard errors", method,
					band+1, z)
			}
		}
	}
}

func TestShapesAreMonotone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, mostAttributes).Draw(t, "size")
		f := family(rapid.IntRange(0, int(saturated)).Draw(t, "family"))
		shape := f.draw(size, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		monotone := shape[0] == 0 && shape[len(shape)-1] == 1
		for pattern := range shape {
			for bit := range size {
				monotone = monotone && shape[pattern] >= shape[pattern&^(1<<bit)]
			}
		}
		if !monotone {
			t.Fatalf("got %v", shape)
		}
	})
}

func TestThePriorLearnsFromTheBank(t *testing.T) {
	for kind, want := range map[cdm.Kind]family{cdm.DINA: conjunctive, cdm.DINO: disjunctive, cdm.ACDM: additive} {
		design := usual(kind, 4, 40)
		design.Bank.Errors = [2]float64{0.3, 0.3}
		design.Bank.Largest = 2
		f := give(t, design, 1, 40)
		c, _ := f.prepared(t, Options{Model: cdm.GDINA})
		if b := c.itemPrior; floats.MaxIdx(b.shares[:fromBank]) != int(want) ||
			b.shares[want]+b.shares[fromBank] < 0.8 || math.Abs(b.components[0].baseline-angle(0.3)) > 0.01 {
			t.Errorf("%s: shares %.2f and level %+v", kind, b.shares, b.components[0])
		}
		var bySize [5]float64
		for mask := 1; mask < 16; mask++ {
			q := vector(mask)
			bySize[len(q)] += math.Exp(c.qPrior.logProbability(q, 0))
		}
		if math.Abs(floats.Sum(bySize[:])-1) > 1e-9 || bySize[1]+bySize[2] < 0.9 || bySize[4] == 0 {
			t.Errorf("%s: the sizes have the probabilities %.3f", kind, bySize[1:])
		}
	}
}

// Fan & Li's (2001) penalty has the derivative λ up to λ, then (aλ − β)/(a − 1) down to 0.
func TestThresholdMinimisesThePenalisedSquare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		z := rapid.Float64Range(-4, 4).Draw(t, "z")
		lambda := rapid.Float64Range(0, 1.3).Draw(t, "lambda")
		const step = 1e-3
		var best, penalty float64
		least := z * z / 2
		for beta := step; beta < 5; beta += step {
			penalty += step * min(lambda, max(0, scadA*lambda-beta+step/2)/(scadA-1))
			if loss := math.Pow(beta-math.Abs(z), 2)/2 + penalty; loss < least {
				best = beta
				least = loss
			}
		}
		if got := threshold(z, lambda); math.Abs(got-math.Copysign(best, z)) > step {
			t.Fatalf("got %v; want %v", got, best)
		}
	})
}

// The two gains are half of the usual statistics for a table of cells by answers.
func TestGainsAreHalfOfGSquaredAndChiSquared(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := rapid.SliceOfN(rapid.Float64Range(0.5, 100), 8, 8).Draw(t, "counts")
		right := counts[:4]
		total := floats.AddTo(make([]float64, 4), right, counts[4:])
		p := floats.Sum(right) / floats.Sum(total)
		expected := make([]float64, 8)
		floats.ScaleTo(expected[:4], p, total)
		floats.ScaleTo(expected[4:], 1-p, total)
		if got, want := informationGain(right, total), stat.KullbackLeibler(counts,
			expected); math.Abs(got-want) > 1e-9 {
			t.Errorf("the information gain is %v; want %v", got, want)
		}
		if got, want := giniGain(right, total), stat.ChiSquare(counts, expected)/2; math.Abs(got-want) > 1e-9 {
			t.Errorf("the Gini gain is %v; want %v", got, want)
		}
	})
}
