package calibrate

import (
	"math"
	oldrand "math/rand"
	"math/rand/v2"
	"testing"
	"testing/quick"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/calibrate/internal/scenario"
	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
)

func seeded() *oldrand.Rand { return oldrand.New(oldrand.NewSource(1)) }

// prepare stops a calibration just before its first item.
func prepare(t *testing.T, f fieldTest) (*calibration, []*target) {
	t.Helper()
	c := &calibration{Options: Options{Model: cdm.Kind(f.Bank.Model)}, job: newJob()}
	matched, err := model.Match(c.job, f.Bank, f.data)
	if err != nil {
		t.Fatal(err)
	}
	targets, err := findTargets(c.job, matched, c.Options)
	if err == nil {
		c.blocks, err = newBlocks(c.job, matched, targets, false)
	}
	if err == nil {
		c.belief, err = c.newBelief(f.Bank)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c, targets
}

func TestPatternsFollowBayesRule(t *testing.T) {
	design := usual(cdm.GDINA, 6, 50)
	design.TestLength, design.Correlation = 5, 0.5
	f := give(t, design, 1, 50)
	c, targets := prepare(t, f)
	b, s := c.blocks[0], new(sample)
	s.load(targets[0].takers, f.data)
	agrees := func(anyMask, anyTaker uint8) bool {
		mask, taker := 1+uint32(anyMask)%63, int(anyTaker)%len(s.persons)
		sets := subsets(mask)
		want := map[uint32]float64{}
		total := 0.0
		for profile, mass := range b.Proportions {
			for _, cell := range f.data.Answers[s.persons[taker]] {
				if cell.Item() < len(f.Bank.Items) {
					p := scenario.Chance(&f.Bank.Items[cell.Item()], f.Attributes, profile)
					mass *= [2]float64{1 - p, p}[cell.Score()]
				}
			}
			want[uint32(profile)&mask], total = want[uint32(profile)&mask]+mass, total+mass
		}
		got := s.patterns(b, b.posterior, mask)
		for pattern, set := range sets {
			if math.Abs(got.Row(pattern)[taker]-want[set]/total) > 1e-12 {
				return false
			}
		}
		return len(want) == len(sets)
	}
	if err := quick.Check(agrees, &quick.Config{MaxCount: 300, Rand: seeded()}); err != nil {
		t.Error(err)
	}
}

// drawItem draws the chances of success from the prior, as its definition says.
func (b *belief) drawItem(size int, random *rand.Rand) []float64 {
	l := b.levels[0]
	if random.Float64() > l.weight {
		l = b.levels[1]
	}
	floor := math.Sqrt(l.floorVariance) * random.NormFloat64()
	rise := floor*l.covariance/l.floorVariance + math.Sqrt(l.riseVariance-l.covariance*l.covariance/l.floorVariance)*random.NormFloat64()
	f, s := family(model.Pick(floats.CumSum(make([]float64, families), b.shares[:]), random)), b.shapes[size]()
	p := min(f, saturated).draw(size, random)
	if f == borrowed && len(s.lenders) > 0 {
		column := s.ends[saturated] + random.IntN(len(s.lenders))
		for pattern := range p {
			p[pattern] = s.values.Row(pattern)[column]
		}
	}
	for i, height := range p {
		p[i] = math.Pow(math.Sin(l.floor+floor+(l.rise+rise)*height+roughness*random.NormFloat64()), 2)
	}
	return p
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
		c, targets := prepare(t, f)
		s, random := new(sample), rand.New(rand.NewPCG(1, 2))
		var drawn [4][draws][]float64
		for i := range 3 * draws {
			drawn[1+i%3][i/3] = c.belief.drawItem(1+i%3, random)
		}
		for _, target := range targets {
			s.load(target.takers, f.data)
			var got, want []float64
			for q := (vector{mask: 1}); q.mask < 8; q.mask++ {
				patterns, logs := s.patterns(c.blocks[0], c.blocks[0].posterior, q.mask), make([]float64, draws)
				for i, p := range drawn[q.size()] {
					s.predict(patterns, p)
					logs[i] = s.logLikelihood()
				}
				want = append(want, c.belief.logPrior(q)+floats.LogSumExp(logs)-math.Log(draws))
				got = append(got, c.belief.logPrior(q)+c.logEvidence(s, q))
			}
			gotTotal, wantTotal, distance := floats.LogSumExp(got), floats.LogSumExp(want), 0.0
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
	f := give(t, design, 1, 1)
	c, _ := prepare(t, f)
	random, cumulative := rand.New(rand.NewPCG(3, 4)), make([]float64, 16)
	for mask := uint32(1); mask < 16; mask++ {
		cumulative[mask] = cumulative[mask-1] + math.Exp(c.belief.logPrior(vector{mask: mask}))
	}
	f.truth = f.Write(design.Bank, 1500)
	for i, old := range f.truth {
		f.truth[i] = cdm.NewItem(old.ID, cdm.GDINA, "", c.blocks[0].Names(model.Pick(cumulative, random)))
		for pattern, p := range c.belief.drawItem(len(f.truth[i].Attributes), random) {
			f.truth[i].Patterns[pattern].P = model.Number(p)
		}
	}
	var err error
	if f.data, err = f.Seed(f.truth, 80); err != nil {
		t.Fatal(err)
	}
	for _, method := range []Method{Bayes, JEA} {
		var excess, variance [3]float64
		got := f.run(t, Options{Method: method})
		for i, it := range got {
			p := float64(it.QProb)
			band := min(int(3*p), 2)
			if excess[band], variance[band] = excess[band]-p, variance[band]+p*(1-p); f.right(got, i) {
				excess[band]++
			}
		}
		for band := range excess {
			if z := excess[band] / math.Sqrt(variance[band]); !(math.Abs(z) < 3.5) {
				t.Errorf("%s: in third %d of q_prob the share that is right is off by %.1f standard errors", method, band+1, z)
			}
		}
	}
}

func TestShapesAreMonotone(t *testing.T) {
	monotone := func(anyFamily, anySize uint8, seed uint64) bool {
		size := 1 + int(anySize)%mostAttributes
		shape := (family(anyFamily) % borrowed).draw(size, rand.New(rand.NewPCG(seed, 0)))
		for i := range len(shape) * size {
			if pattern, bit := i/size, 1<<(i%size); shape[pattern] < shape[pattern&^bit] {
				return false
			}
		}
		return shape[0] == 0 && shape[len(shape)-1] == 1
	}
	if err := quick.Check(monotone, &quick.Config{Rand: seeded()}); err != nil {
		t.Error(err)
	}
}

func TestThePriorLearnsFromTheBank(t *testing.T) {
	for kind, want := range map[cdm.Kind]family{cdm.DINA: conjunctive, cdm.DINO: disjunctive, cdm.ACDM: additive} {
		design := usual(kind, 4, 40)
		design.Bank.Errors, design.Bank.Largest = [2]float64{0.3, 0.3}, 2
		f := give(t, design, 1, 40)
		f.Bank.Model = string(cdm.GDINA)
		c, _ := prepare(t, f)
		if b := c.belief; floats.MaxIdx(b.shares[:borrowed]) != int(want) || b.shares[want]+b.shares[borrowed] < 0.8 || math.Abs(b.levels[0].floor-angle(0.3)) > 0.01 {
			t.Errorf("%s: shares %.2f and level %+v", kind, b.shares, b.levels[0])
		}
		var bySize [5]float64
		for q := (vector{mask: 1}); q.mask < 16; q.mask++ {
			bySize[q.size()] += math.Exp(c.belief.logPrior(q))
		}
		if math.Abs(floats.Sum(bySize[:])-1) > 1e-9 || bySize[1]+bySize[2] < 0.9 || bySize[4] == 0 {
			t.Errorf("%s: the sizes have the probabilities %.3f", kind, bySize[1:])
		}
	}
}

// Fan & Li's (2001) penalty has the derivative λ up to λ, then (aλ − β)/(a − 1) down to 0.
func TestThresholdMinimisesThePenalisedSquare(t *testing.T) {
	minimises := func(anyZ int16, anyLambda uint8) bool {
		z, lambda := float64(anyZ)/8192, float64(anyLambda)/200
		const step = 1e-3
		best, least, penalty := 0.0, z*z/2, 0.0
		for beta := step; beta < 5; beta += step {
			penalty += step * min(lambda, max(0, scadA*lambda-beta+step/2)/(scadA-1))
			if loss := math.Pow(beta-math.Abs(z), 2)/2 + penalty; loss < least {
				best, least = beta, loss
			}
		}
		return math.Abs(threshold(z, lambda)-math.Copysign(best, z)) < step
	}
	if err := quick.Check(minimises, &quick.Config{Rand: seeded()}); err != nil {
		t.Error(err)
	}
}
