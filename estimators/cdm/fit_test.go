package cdm

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// De la Torre (2009) simulates 2,000 persons on 30 items: each of 5 attributes
// alone twice, and every pair and triple, with guess = slip = 0.2. An error would
// be √(0.16/n) if the n persons on a side of the gate were known, so it must be a
// little above that, and equal to the spread of the estimates.
func TestDeLaTorresSimulation(t *testing.T) {
	vectors := []int{1, 2, 4, 8, 16}
	for vector := range 32 {
		if size := bits.OnesCount(uint(vector)); 1 <= size && size <= 3 {
			vectors = append(vectors, vector)
		}
	}
	bank := bankOf(t, vectors, dinaChance(0.2, 0.2))
	var estimates, errors [4][2][]float64
	for seed := range uint64(100) {
		for _, it := range mustFit(t, simulate(t, bank, 2000, seed), bank, FitOptions{Model: DINA, Classes: Uniform, Starts: 1}).Items {
			for side, pair := range [2][2]model.Number{{it.Guess, it.SEGuess}, {it.Slip, it.SESlip}} {
				size := len(it.Attributes)
				estimates[size][side], errors[size][side] = append(estimates[size][side], float64(pair[0])), append(errors[size][side], float64(pair[1]))
			}
		}
	}
	for size := 1; size <= 3; size++ {
		for side, share := range []float64{1 - math.Ldexp(1, -size), math.Ldexp(1, -size)} {
			mean, spread := stat.MeanStdDev(estimates[size][side], nil)
			se, known := stat.Mean(errors[size][side], nil), math.Sqrt(0.16/(2000*share))
			t.Logf("%d attributes, %s: mean %.3f, error %.4f, spread %.4f", size, []string{"guess", "slip"}[side], mean, se, spread)
			if math.Abs(mean-0.2) > 0.003 || math.Abs(se/spread-1) > 0.07 || se < known || se > 1.3*known {
				t.Fail()
			}
		}
	}
}

// likelihoods returns each person's likelihood at each profile, straight from the formula.
func likelihoods(m *Model, data *response.Data) (all [][]float64) {
	block := m.Population.Blocks[0]
	for _, answers := range data.Answers {
		row := slices.Repeat([]float64{1}, len(block.Proportions))
		for profile := range row {
			for _, cell := range answers {
				p := m.Items[cell.Item()].Chance(m.bits[cell.Item()].Pattern(uint32(profile)))
				row[profile] *= math.Abs(float64(1-cell.Score()) - p)
			}
		}
		all = append(all, row)
	}
	return all
}

// At the maximum, no profile's mean likelihood ratio is above 1 (Lindsay 1983).
// Twelve attributes make the fit go in bursts.
func TestMaximumHasNoClassLeftWanting(t *testing.T) {
	for _, attributes := range []int{4, 12} {
		var vectors []int
		for bit := range attributes {
			vectors = append(vectors, 1<<bit, 1<<bit|1<<((bit+1)%attributes))
		}
		bank := bankOf(t, vectors, dinaChance(0.12, 0.1))
		data := simulate(t, bank, 200, 3)
		m := mustFit(t, data, bank, FitOptions{Model: DINA, Prior: model.None})
		shares := m.Population.Blocks[0].Proportions
		loglik, ratios := 0.0, make([]float64, len(shares))
		for _, row := range likelihoods(m, data) {
			marginal := stat.Mean(row, shares)
			loglik += math.Log(marginal)
			for profile, l := range row {
				ratios[profile] += l / marginal / 200
			}
		}
		if math.Abs(loglik-float64(m.LogLik)) > 1e-6 || slices.Max(ratios) > 1.02 {
			t.Errorf("%d attributes: log-likelihood %v, by the formula %v; the largest ratio is %v", attributes, m.LogLik, loglik, slices.Max(ratios))
		}
	}
}

var threeAttributes = []int{1, 2, 4, 1, 2, 4, 1, 2, 4, 3, 5, 6, 7}

func TestEveryModelAndPopulationRecoversItsTruth(t *testing.T) {
	for _, kind := range Kinds {
		link := kind.Link("")
		bank := bankOf(t, threeAttributes, func(_, pattern, attributes int) float64 {
			share := float64(bits.OnesCount(uint(pattern))) / float64(attributes)
			if kind.Gated() {
				share = float64(gate(kind, attributes, pattern))
			}
			p, _ := link.invert(link.apply(0.15) + share*(link.apply(0.85)-link.apply(0.15)))
			return p
		})
		for _, classes := range []Classes{Estimated, Uniform, Independent} {
			var zs []float64
			for seed := range uint64(12) {
				for i, it := range mustFit(t, simulate(t, bank, 2000, seed), bank, FitOptions{Model: kind, Classes: classes, Starts: 1}).Items {
					for pattern, p := range it.Patterns {
						zs = append(zs, float64((p.P-bank.Items[i].Patterns[pattern].P)/p.SE))
					}
				}
			}
			if mean, sd := stat.MeanStdDev(zs, nil); !(math.Abs(mean) < 0.2 && math.Abs(sd-1) < 0.13) {
				t.Errorf("%s, classes=%s: standardised errors have mean %.2f and SD %.2f", kind, classes, mean, sd)
			}
		}
	}
}

func TestMasteredMeansMasteredFromAReversedStart(t *testing.T) {
	bank := bankOf(t, threeAttributes, dinaChance(0.15, 0.15))
	reversed := bankOf(t, threeAttributes, func(item, pattern, attributes int) float64 {
		return bank.Items[item].Chance(pattern ^ (1<<attributes - 1))
	})
	for _, kind := range []Kind{GDINA, ACDM} {
		for _, it := range mustFit(t, simulate(t, bank, 3000, 1), bank, FitOptions{Model: kind, Start: reversed}).Items {
			if it.Chance(len(it.Patterns)-1) < it.Chance(0)+0.2 {
				t.Errorf("%s: item %s has %+v", kind, it.ID, it.Patterns)
			}
		}
	}
}

// Attributes that share no item make the likelihood a product.
func TestBlocksEqualSeparateFits(t *testing.T) {
	bank := bankOf(t, []int{1, 2, 3, 1, 2, 3, 4, 8, 12, 4, 8, 12}, dinaChance(0.2, 0.1))
	data, options := simulate(t, bank, 1000, 1), FitOptions{Model: DINA, Classes: Blocks, Control: engine.Control{Tolerance: 1e-6}}
	whole, loglik, parameters := mustFit(t, data, bank, options), model.Number(0), 0
	options.Classes = Estimated
	for _, part := range data.Split([]int{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}, 2) {
		m := mustFit(t, part.Data, bank, options)
		loglik, parameters = loglik+m.LogLik, parameters+m.NParameters
	}
	if len(whole.Population.Blocks) != 2 || math.Abs(float64(whole.LogLik-loglik)) > 1e-6 || whole.NParameters != parameters {
		t.Errorf("%d blocks, %v with %d parameters; apart %v with %d", len(whole.Population.Blocks), whole.LogLik, whole.NParameters, loglik, parameters)
	}
}
