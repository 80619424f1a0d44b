package report

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/psyql/psyql/estimators/model"
)

func TestBandsKeepTheTakersMeans(t *testing.T) {
	nodes := []float64{-2, -1, 0, 1, 2}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		counts := model.NewTable(3, len(nodes))
		var total, theta, top float64
		for q := range nodes {
			for score := 0; score < counts.Len() && q != int(seed)%len(nodes); score++ {
				counts.Row(score)[q] = 100 * random.Float64()
				total = total + counts.Row(score)[q]
				theta = theta + counts.Row(score)[q]*nodes[q]
			}
			top += counts.Row(2)[q]
		}
		bands := observe(counts, nodes, random.IntN(500))
		below := math.Inf(-1)
		for _, b := range bands {
			if b.theta < below-1e-9 || math.Abs(b.shares[0]+b.shares[1]+b.shares[2]-1) > 1e-9 {
				t.Errorf("seed %d: bad band %+v", seed, b)
			}
			size := total / float64(len(bands))
			below = b.theta
			theta = theta - size*b.theta
			top = top - size*b.shares[2]
		}
		if !(math.Abs(theta)+math.Abs(top) < 1e-8) {
			t.Errorf("seed %d: the bands lose %g of ability and %g of the top score", seed, theta, top)
		}
	}
}

func TestIntervalIsWilsons(t *testing.T) {
	// R: prop.test(9, 100, correct = FALSE)$conf.int
	p := newPattern("", 0.09, 0.028618176)
	if math.Abs(p.Low-0.04807) > 1e-5 || math.Abs(p.High-0.16226) > 1e-5 {
		t.Errorf("got %+v", p)
	}
}
