package irt

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// survey is a simulated sample of schools, in which θ = −0.3 + 0.5·urban + 0.02·status + school + residual.
type survey struct {
	bank                  *Model
	data                  *response.Data
	urban, status, school response.Covariate
	abilities             []float64
}

var surveyCoefficients = []float64{-0.3, 0.5, 0.02}

const surveyResidualSD = 0.8

// shortTest has a reliability of about 0.6, so that measurement error matters.
func shortTest(t *testing.T) *Model {
	items := make([]Item, 8)
	for i := range items {
		items[i] = NewItem(response.IntegerID(int64(i)), TwoPL, 1)
		items[i].A = 0.8 + 0.1*model.Number(i)
		items[i].B = model.Number(i*3%8)/3 - 0.5
	}
	bank, err := NewModel(items, Normal(0, 1))
	if err != nil {
		t.Fatal(err)
	}
	return bank
}

func answersAt(bank *Model, theta float64, random *rand.Rand) (cells []response.Cell) {
	for i, item := range bank.Items {
		score := 0
		if random.Float64() < 1/(1+math.Exp(-float64(item.A)*(theta-float64(item.B)))) {
			score = 1
		}
		cells = append(cells, response.NewCell(i, score))
	}
	return cells
}

func newSurvey(t *testing.T, seed uint64, schools int, schoolSD float64) *survey {
	const pupils = 10
	random := rand.New(rand.NewPCG(seed, 15))
	s := &survey{
		bank:   shortTest(t),
		urban:  response.Covariate{Name: "urban", Numeric: true},
		status: response.Covariate{Name: "status", Numeric: true},
		school: response.Covariate{Name: "school", Numeric: true},
	}
	s.data = &response.Data{Items: s.bank.catalog.IDs}
	residualSD := math.Sqrt(surveyResidualSD*surveyResidualSD - schoolSD*schoolSD)
	for school := range schools {
		effect := schoolSD * random.NormFloat64()
		urban := float64(school / 2 % 2)
		for range pupils {
			status := 25 + 15*random.NormFloat64()
			mean := surveyCoefficients[0] + surveyCoefficients[1]*urban + surveyCoefficients[2]*status
			theta := mean + effect + residualSD*random.NormFloat64()
			s.data.Persons = append(s.data.Persons, response.IntegerID(int64(len(s.abilities))))
			s.data.Answers = append(s.data.Answers, answersAt(s.bank, theta, random))
			s.urban.Values = append(s.urban.Values, response.RealID(urban))
			s.status.Values = append(s.status.Values, response.RealID(status))
			s.school.Values = append(s.school.Values, response.IntegerID(int64(school)))
			s.abilities = append(s.abilities, theta)
		}
	}
	if err := s.data.Count(surveyJob()); err != nil {
		t.Fatal(err)
	}
	return s
}

func surveyJob() *work.Job { return work.New(context.Background()) }

// mapped returns a column made of the school's number.
func (s *survey) mapped(f func(school int64) int64) *response.Covariate {
	column := response.Covariate{Numeric: true}
	for _, school := range s.school.Values {
		column.Values = append(column.Values, response.IntegerID(f(school.Bits)))
	}
	return &column
}

// checkStandardised holds errors in units of their standard errors against N(0, 1), at four standard errors.
func checkStandardised(t *testing.T, name string, z []float64) {
	n := float64(len(z))
	mean, sd := stat.MeanStdDev(z, nil)
	covered := 0.0
	for _, x := range z {
		if math.Abs(x) < 1.96 {
			covered += 1 / n
		}
	}
	t.Logf("%s: mean %.2f, SD %.2f, %.1f%% covered", name, mean, sd, 100*covered)
	if !(math.Abs(mean) < 4/math.Sqrt(n) && math.Abs(sd-1) < 4/math.Sqrt(2*n)) {
		t.Errorf("%s: the standardised errors have mean %.2f and SD %.2f", name, mean, sd)
	}
}

func TestRegressionRecoversTheTruthAndItsErrorsCover(t *testing.T) {
	const samples = 200
	truth := append(slices.Clone(surveyCoefficients), surveyResidualSD)
	for name, design := range map[string]func(seed uint64) (*survey, RegressOptions){
		"independent": func(seed uint64) (*survey, RegressOptions) {
			return newSurvey(t, seed, 60, 0), RegressOptions{}
		},
		"weighted": func(seed uint64) (*survey, RegressOptions) {
			s := newSurvey(t, seed, 60, 0)
			s.data.Sampled = true
			s.data.Weights = slices.Repeat([]float64{0.2, 0.3, 2.5}, len(s.abilities)/3)
			return s, RegressOptions{}
		},
		"clustered": func(seed uint64) (*survey, RegressOptions) {
			s := newSurvey(t, seed, 60, 0.5)
			return s, RegressOptions{Cluster: &s.school}
		},
		"paired jackknife": func(seed uint64) (*survey, RegressOptions) {
			s := newSurvey(t, seed, 60, 0.5)
			zone := s.mapped(func(school int64) int64 { return school / 2 })
			return s, RegressOptions{Zone: zone, Half: s.mapped(func(school int64) int64 { return school % 2 })}
		},
	} {
		z := make([][]float64, len(truth))
		for seed := range uint64(samples) {
			s, options := design(seed)
			options.Covariates = []response.Covariate{s.urban, s.status}
			result, err := s.bank.Regress(surveyJob(), s.data, options)
			if err != nil {
				t.Fatal(err)
			}
			for k, c := range result.Coefficients {
				z[k] = append(z[k], (float64(c.Estimate)-truth[k])/float64(c.SE))
			}
			if options.Zone != nil && seed == samples/2 {
				break // it takes 60 fits
			}
		}
		for k, term := range []string{"intercept", "urban", "status", "sd"} {
			checkStandardised(t, name+", "+term, z[k])
		}
	}
}

// Rubin's rules: the variance of a pooled estimate is the mean variance within draws plus (1 + 1/m) times that between.
func TestPlausibleValuesGiveAGapItsTrueSizeAndError(t *testing.T) {
	const samples, draws = 200, 20
	var z []float64
	for seed := range uint64(samples) {
		s := newSurvey(t, seed, 60, 0)
		plausible, err := s.bank.Plausible(surveyJob(), s.data, []response.Covariate{s.urban, s.status}, draws, seed)
		if err != nil {
			t.Fatal(err)
		}
		gaps := make([]float64, draws)
		within := 0.0
		for draw := range draws {
			var groups [2][]float64
			for person, urban := range s.urban.Values {
				groups[int(urban.Float())] = append(groups[int(urban.Float())], plausible.Values[person*draws+draw])
			}
			for g, sign := range []float64{-1, 1} {
				mean, variance := stat.MeanVariance(groups[g], nil)
				gaps[draw] += sign * mean
				within += variance / float64(len(groups[g])) / draws
			}
		}
		gap, between := stat.MeanVariance(gaps, nil)
		z = append(z, (gap-surveyCoefficients[1])/math.Sqrt(within+(1+1.0/draws)*between))
	}
	checkStandardised(t, "the gap", z)
}

// Covariates that are mere noise must not widen or narrow the plausible values.
func TestPlausibleValuesKeepTheirSpreadUnderHundredsOfCovariates(t *testing.T) {
	s := newSurvey(t, 1, 600, 0)
	random := rand.New(rand.NewPCG(2, 3))
	covariates := []response.Covariate{s.urban, s.status}
	for range 300 {
		noise := response.Covariate{Name: "noise", Numeric: true}
		for range s.abilities {
			noise.Values = append(noise.Values, response.RealID(random.NormFloat64()))
		}
		covariates = append(covariates, noise)
	}
	plausible, err := s.bank.Plausible(surveyJob(), s.data, covariates, 5, 1)
	if err != nil {
		t.Fatal(err)
	}
	// The SD of 6,000 persons on this test has a standard error under 0.02.
	if got, want := stat.StdDev(plausible.Values, nil), stat.StdDev(s.abilities, nil); math.Abs(got-want) > 4*0.02 {
		t.Errorf("the plausible values have the SD %.3f, and the abilities %.3f", got, want)
	}
}

// The cohort is abler than the norm that scores it, and sits the test twice.
func TestClaimedAccuracyAndConsistencyAreTheRealOnes(t *testing.T) {
	s := newSurvey(t, 1, 2000, 0)
	cuts := []float64{-0.25, 0.8}
	level := func(theta float64) int {
		above, _ := slices.BinarySearch(cuts, theta)
		return above
	}
	again := *s.data
	again.Answers = nil
	random := rand.New(rand.NewPCG(5, 6))
	for _, theta := range s.abilities {
		again.Answers = append(again.Answers, answersAt(s.bank, theta, random))
	}
	for _, method := range []Method{EAP, WLE} {
		first, _ := s.bank.Score(surveyJob(), s.data, nil, method)
		second, _ := s.bank.Score(surveyJob(), &again, nil, method)
		var right, same float64
		for person, theta := range s.abilities {
			given := level(float64(first.Abilities[person].Theta))
			if given == level(theta) {
				right++
			}
			if given == level(float64(second.Abilities[person].Theta)) {
				same++
			}
		}
		claims, err := s.bank.Accuracy(surveyJob(), s.data, AccuracyOptions{Cuts: cuts, Method: method})
		if err != nil {
			t.Fatal(err)
		}
		n := float64(len(s.abilities))
		tolerance := 4 * distuv.Binomial{N: n, P: 0.5}.StdDev() / n
		all := claims[len(cuts)]
		if math.Abs(all.Accuracy-right/n) > tolerance || math.Abs(all.Consistency-same/n) > tolerance {
			t.Errorf("%s: claimed %+v; %.3f are right and %.3f the same", method, all, right/n, same/n)
		}
	}
}
