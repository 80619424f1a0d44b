package kt

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

func TestLogisticIsTheFunctionItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(-farthest, farthest).Draw(t, "x")
		want := 1 / (1 + math.Exp(-x))
		if got := logistic(x); math.Abs(got-want) > 1e-9 || math.Abs(got/want-1) > 1e-8 {
			t.Fatalf("σ(%v) = %v, want %v", x, got, want)
		}
	})
	for _, x := range []float64{math.Inf(1), math.Inf(-1), math.NaN(), 1e300} {
		if p := logistic(x); !(0 < p && p < 1) {
			t.Errorf("σ(%v) = %v", x, p)
		}
	}
}

// testBank has an item of average difficulty for each skill.
func testBank(skills int, d Dynamics) *bank {
	needs := make([][]int, skills)
	all := make([]effects, skills)
	for k := range needs {
		needs[k] = []int{k}
		all[k][slope] = 1
	}
	b := newBank(skills, needs)
	b.setSkills(all)
	b.typical = make([]float64, skills)
	b.rates = d.rates()
	for j := range b.items {
		b.items[j].effects[slope] = 1
	}
	return &b
}

// kalman is the filter with the whole covariance matrix of the general level, which comes first, and the skills'.
type kalman struct {
	mean       *mat.VecDense
	covariance *mat.SymDense
}

func newKalman(skills int, r rates) kalman {
	k := kalman{mat.NewVecDense(1+skills, nil), mat.NewSymDense(1+skills, nil)}
	k.covariance.SetSym(0, 0, r.general)
	for i := 1; i <= skills; i++ {
		k.covariance.SetSym(i, i, r.skill)
	}
	return k
}

// answer returns the belief about the log-odds, and then takes the answer in.
func (k kalman) answer(skill int, y float64, r rates) belief {
	loadings := mat.NewVecDense(k.mean.Len(), nil)
	loadings.SetVec(0, 1)
	loadings.SetVec(1+skill, 1)
	var with mat.VecDense
	with.MulVec(k.covariance, loadings)
	logOdds := belief{mean: mat.Dot(loadings, k.mean), variance: mat.Dot(loadings, &with)}
	kappa := 1 / math.Sqrt(1+math.Pi/8*logOdds.variance)
	p := 1 / (1 + math.Exp(-kappa*logOdds.mean))
	k.mean.AddScaledVec(k.mean, kappa*(y-p), &with)
	k.covariance.SymRankOne(k.covariance, -kappa*kappa*p*(1-p), &with)
	k.covariance.SetSym(0, 0, k.covariance.At(0, 0)+r.generalStep)
	k.covariance.SetSym(1+skill, 1+skill, k.covariance.At(1+skill, 1+skill)+r.skillStep)
	return logOdds
}

// Given the general level the skills are independent, unless that level drifts and there are several.
// In both the other cases the regressions on it must therefore lose nothing.
func TestTheLinkedLevelsAreTheFullFilter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := Dynamics{
			GeneralSD:  rapid.Float64Range(0.1, 2).Draw(t, "general"),
			SkillSD:    rapid.Float64Range(0.1, 2).Draw(t, "skill"),
			SkillDrift: rapid.Float64Range(0, 0.3).Draw(t, "skill drift"),
		}
		skills := rapid.IntRange(1, 4).Draw(t, "skills")
		if skills == 1 {
			d.GeneralDrift = rapid.Float64Range(0, 1).Draw(t, "general drift")
		}
		b := testBank(skills, d)
		l := newLearner(b)
		full := newKalman(skills, b.rates)
		var f forecast
		for _, code := range rapid.SliceOfN(rapid.IntRange(0, 2*skills-1), 50, 300).Draw(t, "answers") {
			skill := code / 2
			y := float64(code % 2)
			l.forecast(skill, &f)
			want := full.answer(skill, y, b.rates)
			if math.Abs(f.logOdds.mean-want.mean) > 1e-5 || math.Abs(f.logOdds.variance-want.variance) > 1e-5 {
				t.Fatalf("after %d answers: %+v, want %+v", l.answers, f.logOdds, want)
			}
			l.observe(&f, y)
		}
	})
}

func TestALongLogKeepsItsDigits(t *testing.T) {
	b := testBank(1, Dynamics{GeneralSD: 1, GeneralDrift: 0.5, SkillSD: 0.5})
	l := newLearner(b)
	full := newKalman(1, b.rates)
	var f forecast
	for i := range 50_000 {
		y := float64(i / 7 % 2)
		l.forecast(0, &f)
		if want := full.answer(0, y, b.rates); !(math.Abs(f.logOdds.mean-want.mean) < 1e-5) {
			t.Fatalf("after %d answers: %+v, want %+v", i, f.logOdds, want)
		}
		l.observe(&f, y)
	}
}

func TestARightAnswerNeverLeavesALearnerBelowAWrongOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d Dynamics
		for _, dial := range dials {
			*dial.of(&d) = rapid.Float64Range(dial.least, dial.most).Draw(t, dial.name)
		}
		l := newLearner(testBank(3, d))
		var f forecast
		for _, code := range rapid.SliceOfN(rapid.IntRange(0, 5), 1, 60).Draw(t, "answers") {
			l.wait(l.time + float64(code)*1e5)
			before := l.snapshot()
			var after [2]Mastery
			for _, y := range []int{1 - code%2, code % 2} {
				l.restore(before)
				l.forecast(code/2, &f)
				l.observe(&f, float64(y))
				after[y] = l.mastery(code / 2)
			}
			if !(after[1].Theta > after[0].Theta && after[0].SE > 0) {
				t.Fatalf("wrong %+v, right %+v", after[0], after[1])
			}
		}
	})
}
