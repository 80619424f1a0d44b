package goodness

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

func randomItem(random *rand.Rand, points int) engine.Table {
	p := engine.NewTable(2+random.IntN(3), points)
	for q := range points {
		left := 1.0
		for score := range p.Len() - 1 {
			// Some scores are impossible, which the recursion trims.
			p.Row(score)[q] = left * max(0, 1.2*random.Float64()-0.2)
			left -= p.Row(score)[q]
		}
		p.Row(p.Len() - 1)[q] = left
	}
	return p
}

// eachPattern shows see every pattern of scores, with its probability at a point.
func eachPattern(items []engine.Table, point int, scores []int, p float64, see func(scores []int, p float64)) {
	if len(scores) == len(items) {
		see(scores, p)
		return
	}
	for score := range items[len(scores)].Len() {
		eachPattern(items, point, append(scores, score), p*items[len(scores)].Row(score)[point], see)
	}
}

func TestJointWithTotalEqualsEnumeration(t *testing.T) {
	shares := []float64{0.2, 0, 0.5, 0.3}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		items := make([]engine.Table, 1+random.IntN(7))
		for i := range items {
			items[i] = randomItem(random, len(shares))
		}
		joint, err := jointWithTotal(work.New(t.Context()), items, shares)
		if err != nil {
			t.Fatal(err)
		}
		for point, share := range shares {
			eachPattern(items, point, nil, share, func(scores []int, p float64) {
				total := 0
				for _, score := range scores {
					total += score
				}
				for i, score := range scores {
					joint[i].Row(score)[total] -= p
				}
			})
		}
		for i, left := range joint {
			if gap := max(slices.Max(left.Values), -slices.Min(left.Values)); !(gap < 1e-13) {
				t.Errorf("seed %d, item %d: off by %g", seed, i, gap)
			}
		}
	}
}

func randomBatch(random *rand.Rand, items int) *batch {
	b := &batch{items: random.Perm(items)[:1+random.IntN(items)], weights: make([]float64, 2+random.IntN(batchSize-1))}
	slices.Sort(b.items)
	for kind := range b.values {
		b.values[kind] = engine.NewTable(len(b.weights), len(b.items))
		for row := range b.weights {
			b.weights[row] = 0.5 + random.Float64()
			for column := range b.items {
				b.values[kind].Row(row)[column] = random.Float64()
			}
		}
	}
	b.addUp()
	return b
}

func commonValues(batches []*batch, kind, item, other int) (x, y, weights []float64) {
	for _, b := range batches {
		i := slices.Index(b.items, item)
		j := slices.Index(b.items, other)
		for row := 0; row < len(b.weights) && i >= 0 && j >= 0; row++ {
			x = append(x, b.values[kind].Row(row)[i])
			y = append(y, b.values[kind].Row(row)[j])
			weights = append(weights, b.weights[row])
		}
	}
	return x, y, weights
}

func TestPairsEqualCorrelationsOverCommonTakers(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 2))
		items := 2 + random.IntN(25)
		batches := make([]*batch, 1+random.IntN(6))
		for i := range batches {
			batches[i] = randomBatch(random, items)
		}
		var unseen atomic.Int64
		for item := range items {
			for other := range item {
				if x, _, _ := commonValues(batches, rawScore, item, other); x != nil {
					unseen.Add(1)
				}
			}
		}
		err := eachPair(work.New(t.Context()), batches, items, func(item, other int, p *pairSums) {
			unseen.Add(-1)
			for kind := range valueKinds {
				if got, want := p.correlation(kind), stat.Correlation(commonValues(batches, kind, item,
					other)); !(math.Abs(got-want) < 1e-9) {
					t.Errorf("seed %d, items %d and %d: got %v, want %v", seed, item, other, got, want)
				}
			}
		})
		if err != nil || unseen.Load() != 0 {
			t.Errorf("seed %d: %d pairs unseen, %v", seed, unseen.Load(), err)
		}
	}
}
