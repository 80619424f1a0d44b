package scoring

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
)

// chancesOfTotals lists every pattern of answers.
func chancesOfTotals(items []plainItem, theta float64) []float64 {
	if len(items) == 0 {
		return []float64{1}
	}
	rest := chancesOfTotals(items[1:], theta)
	chances := make([]float64, len(rest)+items[0].categories()-1)
	for score := range items[0].categories() {
		floats.AddScaled(chances[score:][:len(rest)], math.Exp(items[0].logP(score, theta)), rest)
	}
	return chances
}

func TestScoreTablesMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items []plainItem
		var form Form
		for len(items) < 4 {
			if it := rough.item(t); !it.Model.Nominal {
				items = append(items, it)
				form = append(form, it.item())
			}
		}
		nodes := Span{Low: -12, High: 12}.Nodes(241)
		prior := Prior{Mean: 0.3, SD: 1.2}
		weights := make([]float64, len(nodes))
		prior.Shares(nodes, weights)
		atNodes := make([][]float64, len(nodes))
		for q, theta := range nodes {
			atNodes[q] = chancesOfTotals(items, theta)
		}
		means, shares, err := form.EAPByTotal(newJob(), prior)
		modes, modesErr := form.ModeByTotal(newJob(), Likelihood)
		inverses, inversesErr := form.InverseCharacteristic(newJob())
		if err != nil || modesErr != nil || inversesErr != nil {
			t.Fatal(err, modesErr, inversesErr)
		}
		for total := range means {
			likelihood := make([]float64, len(nodes))
			for q := range nodes {
				likelihood[q] = atNodes[q][total]
			}
			joint := floats.MulTo(make([]float64, len(nodes)), likelihood, weights)
			checkMoments(t, "EAP", means[total], weightedMoments(nodes, joint, floats.Sum(joint)))
			if math.Abs(shares[total]/floats.Sum(joint)-1) > 1e-4 {
				t.Fatalf("the share of %d is %v, want %v", total, shares[total], floats.Sum(joint))
			}
			// A total with no estimate is likeliest far out. Where two maxima are nearly as high, the nodes of the scan
			// may favour the lower.
			reached := max(chancesOfTotals(items, -1e4)[total], chancesOfTotals(items, 1e4)[total])
			if theta := modes[total].Theta; !math.IsNaN(theta) {
				reached = chancesOfTotals(items, theta)[total]
			}
			if !(reached > 0.99*floats.Max(likelihood)) {
				t.Fatalf("ML of %d is %v, but %v is likelier", total, modes[total], nodes[floats.MaxIdx(likelihood)])
			}
			if math.IsNaN(inverses[total].Theta) {
				continue
			}
			expected := 0.0
			for k, chance := range chancesOfTotals(items, inverses[total].Theta) {
				expected += float64(k) * chance
			}
			if math.Abs(expected-float64(total)) > 1e-4 {
				t.Fatalf("the expected total at %v is %v, want %d", inverses[total].Theta, expected, total)
			}
		}
	})
}

// On n equal Rasch items, ML is ln(r/(n − r)) and Warm's estimate ln((r + ½)/(n − r + ½)).
func TestLongFormsGiveLogitsAtEveryTotal(t *testing.T) {
	const n = 1000
	form := slices.Repeat(Form{Binary(1, 0, 0)}, n)
	plain, _ := form.ModeByTotal(newJob(), Likelihood)
	weighted, _ := form.ModeByTotal(newJob(), WeightedLikelihood)
	inverse, err := form.InverseCharacteristic(newJob())
	if err != nil || !math.IsNaN(plain[0].Theta) || !math.IsNaN(inverse[n].Theta) {
		t.Fatal(err, plain[0], inverse[n])
	}
	for total := range n + 1 {
		r := float64(total)
		gaps := []float64{weighted[total].Theta - math.Log((r+0.5)/(n-r+0.5))}
		if se := math.Sqrt(n / (r * (n - r))); 0 < total && total < n {
			logit := math.Log(r / (n - r))
			gaps = append(gaps, plain[total].Theta-logit, inverse[total].Theta-logit, plain[total].SE-se,
				inverse[total].SE-se)
		}
		if !(floats.Norm(gaps, 1) < 1e-4) {
			t.Fatalf("total %d is off by %v", total, gaps)
		}
	}
}

// No right answer to 400 items that can be guessed has a chance below 1e-38, and is the same as that one pattern.
func TestTotalsFarBelowChanceHaveEstimates(t *testing.T) {
	item := plainItem{Model: itemmodel.ThreePL, Reported: itemmodel.Reported{A: 1, C: 0.2}}
	prior := Prior{SD: 1}
	means, _, err := slices.Repeat(Form{item.item()}, 400).EAPByTotal(newJob(), prior)
	want := trapezoidMoments(pattern{{plainItem: item, Times: 400}}.posterior(prior))
	if err != nil || !(math.Abs(means[0].Theta-want.Theta) < 1e-3) {
		t.Errorf("got %v, %v; want %v", means[0], err, want)
	}
}
