package assess

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

func (s Selection) valuer(job *work.Job, matched *model.Matched) (valuer, error) {
	switch isIRT := matched.Model.Head().Family == model.IRT; {
	case s.Rule == Practice:
		return s.byMeans(job, matched, 1, func(p, rows engine.Table) {
			expectedScore(p, rows)
			floats.Scale(1/float64(p.Len()-1), rows.Row(0))
		}, func(means []float64, _ engine.Table, _ int) float64 { return means[0] })
	case isIRT && (s.Rule == "" || s.Rule == Info):
		return s.byInformation(job, matched)
	case isIRT || s.Rule == Info:
		return nil, fmt.Errorf("rule=%s does not apply to this model; an IRT model takes info, and a diagnosis model pwkl or gdi", s.Rule)
	case s.Rule == GDI:
		return s.byMeans(job, matched, 2, func(p, rows engine.Table) {
			copy(rows.Row(0), p.Row(1))
			floats.MulTo(rows.Row(1), p.Row(1), p.Row(1))
		}, func(means []float64, _ engine.Table, _ int) float64 { return max(0, means[1]-means[0]*means[0]) })
	}
	// Σ over scores of P̂·(ln P̂ − E ln P), where P̂ is at the most probable profile.
	return s.byMeans(job, matched, 2, func(p, rows engine.Table) {
		copy(rows.Values, p.Values)
		rows.Log()
	}, func(means []float64, logP engine.Table, mode int) float64 {
		wrong, right := logP.Row(0)[mode], logP.Row(1)[mode]
		p := math.Exp(right)
		return max(0, (1-p)*(wrong-means[0])+p*(right-means[1]))
	})
}

func (s Selection) byMeans(job *work.Job, matched *model.Matched, perItem int, fill func(p, rows engine.Table), value func(means []float64, rows engine.Table, mode int) float64) (valuer, error) {
	f, err := newFeatures(job, matched, s.Eligible, perItem, fill)
	views := work.NewPerWorker(job, f.view)
	return func(worker, from, to int, offer func(int, int, float64)) {
		for v, person := views.Get(worker), from; person < to && job.Err() == nil; person++ {
			for i, item := range s.Eligible {
				offer(person, item, value(v.of(person, i)))
			}
		}
	}, err
}

func (s Selection) byInformation(job *work.Job, matched *model.Matched) (valuer, error) {
	abilities, err := irt.Score(job, matched, irt.EAP)
	groups := matched.Blocks[0].Space.(*irt.Space).Groups
	return func(_, from, to int, offer func(int, int, float64)) {
		thetas := make([]float64, to-from)
		for person := from; person < to; person++ {
			if thetas[person-from] = float64(abilities[person].Theta); matched.N[person] == 0 {
				thetas[person-from] = float64(groups[matched.Data.GroupOf(person)].Mean)
			}
		}
		matched.Model.(*irt.Model).Curves(thetas).EachInformation(s.Eligible, func(item int, information []float64) {
			for i, value := range information {
				offer(from+i, item, value)
			}
		})
	}, err
}
