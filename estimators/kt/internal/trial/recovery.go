package trial

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/kt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// Fit fits a model to some learners who practise at random.
func (w *World) Fit(job *work.Job, learners, answers int) (*kt.Model, error) {
	data, err := w.Log(job, w.Practise(learners, answers))
	if err != nil {
		return nil, err
	}
	return kt.Fit(job, data, w.Q, kt.Options{Hierarchy: w.Hierarchy})
}

// Recovery holds a model against a world's truth.
type Recovery struct {
	// BCovered and ThetaCovered are the shares of 95% intervals that hold the truth. They, and the
	// errors of b and of the gains, mean something only where learning is logarithmic.
	BCovered, ThetaCovered float64
	BError, GainError      float64 // root mean squares
	// PError is the root mean square of the difference between p and the true chance on a typical item.
	PError float64
	// MasteredClaimed is the mean p of the skills that are called mastered, and MasteredTrue their mean true chance.
	MasteredClaimed, MasteredTrue float64
	// Forgetting is the mean loss in log-odds that the model expects from a break of 30 days.
	Forgetting float64
}

// Recover holds a model's items against the world's, and its view of new learners against their truth.
func (w *World) Recover(job *work.Job, m *kt.Model, answers int) (Recovery, error) {
	const newLearners, z, breakDays = 200, 1.96, 30
	var r Recovery
	for j, item := range m.Items {
		miss := float64(item.B) - w.B[j]
		r.BError += miss * miss / float64(len(w.B))
		r.BCovered += indicator(math.Abs(miss) < z*float64(item.SEB)) / float64(len(w.B))
	}
	for k, skill := range m.Skills {
		miss := skill.Gain - w.Gain[k]
		r.GainError += miss * miss / float64(w.Skills)
		if w.Timed {
			r.Forgetting += skill.Forgetting * math.Log1p(breakDays/m.Dynamics.ForgettingDays) / float64(w.Skills)
		}
	}
	learners := w.Practise(newLearners, answers)
	data, err := w.Log(job, learners)
	if err != nil {
		return r, err
	}
	matched, err := model.Match(job, m, data)
	if err != nil {
		return r, err
	}
	assessor := m.Assess(job, matched)
	cases := float64(newLearners * w.Skills)
	var claimed, actual []float64
	for person, l := range learners {
		for k := range w.Skills {
			mastery := assessor.Mastery(person, k)
			r.ThetaCovered += indicator(math.Abs(mastery.Theta-l.Theta(k)) < z*mastery.SE) / cases
			r.PError += math.Pow(mastery.P-l.Chance(k), 2) / cases
			if mastery.P >= masteredFrom {
				claimed = append(claimed, mastery.P)
				actual = append(actual, l.Chance(k))
			}
		}
	}
	r.BError = math.Sqrt(r.BError)
	r.GainError = math.Sqrt(r.GainError)
	r.PError = math.Sqrt(r.PError)
	r.MasteredClaimed = stat.Mean(claimed, nil)
	r.MasteredTrue = stat.Mean(actual, nil)
	return r, nil
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
