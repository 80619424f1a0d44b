package irt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

func bankOf(t *testing.T, size int, parameters func(i int) (a, b float64)) *Model {
	items := make([]Item, size)
	for i := range items {
		a, b := parameters(i)
		items[i] = NewItem(response.IntegerID(int64(i)), TwoPL, 1)
		items[i].A = model.Number(a)
		items[i].B = model.Number(b)
	}
	m, err := NewModel(items, Normal(0, 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func usualItem(i int) (a, b float64) { return 0.9 + float64(i%5)/5, float64(i*5%14)/4 - 1.6 }

// The items wander a little between the calibrations, by less than drift, and the true line is θ* = 0.5 + 1.2·θ.
func TestTheLinkingErrorIsTheLinesRealOne(t *testing.T) {
	reference := bankOf(t, 30, usualItem)
	for _, method := range []LinkMethod{StockingLord, Haebara, MeanSigma} {
		var intercepts, slopes []float64
		for seed := range uint64(100) {
			random := rand.New(rand.NewPCG(seed, 7))
			own := bankOf(t, 30, func(i int) (float64, float64) {
				a, b := usualItem(i)
				return 1.2 * a * math.Exp(0.05*random.NormFloat64()), (b + 0.05*random.NormFloat64() - 0.5) / 1.2
			})
			linked, err := Link(surveyJob(), own, reference, LinkOptions{Method: method})
			if err != nil {
				t.Fatal(err)
			}
			intercepts = append(intercepts, float64((linked.Link.Intercept-0.5)/linked.Link.SEIntercept))
			slopes = append(slopes, float64((linked.Link.Slope-1.2)/linked.Link.SESlope))
		}
		checkStandardised(t, string(method)+" intercept", intercepts)
		checkStandardised(t, string(method)+" slope", slopes)
	}
}

// With 100 answers an item, most sound items lie over 0.3 logits apart. Each is flagged with a chance of
// about 0.01, so that 15 of 400 would be over five standard errors too many.
func TestSamplingErrorIsNotDrift(t *testing.T) {
	truth := bankOf(t, 20, usualItem)
	fit := func(random *rand.Rand) *Model {
		data := &response.Data{Items: truth.catalog.IDs}
		for person := range 100 {
			data.Persons = append(data.Persons, response.IntegerID(int64(person)))
			data.Answers = append(data.Answers, answersAt(truth, random.NormFloat64(), random))
		}
		if err := data.Count(surveyJob()); err != nil {
			t.Fatal(err)
		}
		m, err := Fit(surveyJob(), data, FitOptions{Prior: model.None, SkipErrors: true})
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	var far, flagged int
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 8))
		linked, err := Link(surveyJob(), fit(random), fit(random), LinkOptions{})
		if err != nil {
			t.Fatal(err)
		}
		far += len(slices.DeleteFunc(slices.Clone(linked.Common), func(c CommonItem) bool {
			return c.CurveDrift < 0.3
		}))
		flagged += len(slices.DeleteFunc(linked.Common, func(c CommonItem) bool {
			return !c.Flags.Has(response.Drift)
		}))
	}
	t.Logf("of 400 items, %d lie far apart and %d are flagged", far, flagged)
	if far < 100 || flagged >= 15 {
		t.Fail()
	}
}

// Items 0 and 1 had drifted. The first is still 0.4 logits easier, which 60 answers cannot show. The second is back.
func TestAnItemThatHadDriftedStaysOutOfTheLineUntilItIsShownToBeBack(t *testing.T) {
	reference := bankOf(t, 10, usualItem)
	reference.Items[0].Flags |= response.Drift
	reference.Items[1].Flags |= response.Drift
	own := bankOf(t, 10, func(i int) (a, b float64) {
		a, b = usualItem(i)
		if i == 0 {
			b -= 0.4 / a
		}
		return a, b
	})
	for answers, back := range map[int]bool{60: false, 5000: true} {
		for i := range own.Items {
			own.Items[i].N = &answers
		}
		linked, err := Link(surveyJob(), own, reference, LinkOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range linked.Common {
			if sound := i > 1 || i == 1 && back; c.Used != sound || c.Flags.Has(response.Drift) == sound {
				t.Errorf("with %d answers, item %d is %+v", answers, i, c)
			}
		}
		if math.Abs(float64(linked.Link.Intercept)) > 1e-4 {
			t.Errorf("with %d answers the line is %+v", answers, linked.Link)
		}
	}
}
