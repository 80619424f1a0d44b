package scoring

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/response"
)

// ratedPattern has each of a pattern's answers given by one of some raters, whose severities span three logits.
func ratedPattern(t *rapid.T, p pattern, raters int) *Responses {
	r := p.routes()["own nodes"]
	answers := len(r.Data.Answers[0])
	ratedBy := rapid.SliceOfN(rapid.Int32Range(0, int32(raters-1)), answers, answers).Draw(t, "raters")
	r.Data.RatedBy = [][]int32{ratedBy}
	r.Severities = floats.Span(make([]float64, raters), -1, 2)
	return r
}

func TestATableOfSeveritiesGivesWhatEachAnswersOwnCurveDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Few raters stand for themselves, and many are interpolated.
		raters := rapid.SampledFrom([]int{3, 5000}).Draw(t, "count")
		direct := ratedPattern(t, rough.pattern(t), raters)
		many := &response.Data{Answers: direct.Data.Answers, RatedBy: direct.Data.RatedBy, Cells: 1e8}
		tabulated := &Responses{Items: direct.Items, Data: many, Severities: direct.Severities}
		priors := []Prior{{SD: 1}}
		for name, estimate := range map[string]func(*Responses) ([]Estimate, error){
			"EAP": func(r *Responses) ([]Estimate, error) { return r.EAP(newJob(), priors) },
			"MAP": func(r *Responses) ([]Estimate, error) { return r.Modes(newJob(), Posterior, priors) },
			"WLE": func(r *Responses) ([]Estimate, error) { return r.Modes(newJob(), WeightedLikelihood, nil) },
		} {
			got, err := estimate(tabulated)
			if err != nil {
				t.Fatal(err)
			}
			want, err := estimate(direct)
			if err != nil {
				t.Fatal(err)
			}
			// With no information to speak of, a weighted likelihood is flat.
			if name != "WLE" || want[0].SE < 100 {
				checkMoments(t, name, got[0], want[0])
			}
		}
	})
}

func TestALatticeInterpolatesALogisticCurveWithinItsBound(t *testing.T) {
	const slope = 1.7
	severities := floats.Span(make([]float64, 5000), -3, 4)
	l := newLattice(severities, []Item{Binary(slope, 0, 0)})
	for rater, severity := range severities {
		first, weights := l.around(rater)
		got := 0.0
		for k, weight := range weights {
			got += weight * logSigmoid(slope*l.at(first+k))
		}
		if want := logSigmoid(slope * severity); math.Abs(got-want) > 1e-7 || first+len(weights) > l.size {
			t.Fatalf("at %v: got %v, want %v", severity, got, want)
		}
	}
}
