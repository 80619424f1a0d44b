package assess

import (
	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

func expectedScore(probabilities, rows engine.Table) {
	for score := 1; score < probabilities.Len(); score++ {
		floats.AddScaled(rows.Row(0), float64(score), probabilities.Row(score))
	}
}

// Predictor gives persons' expected scores one at a time, so that they can
// stream. It is fastest person by person, and is for one goroutine.
type Predictor struct {
	// Items lists the model's items that have parameters.
	Items []int
	view  *view
	// The scores of one person, by the model's item.
	holder int
	given  []struct{ holder, score int }
}

// NewPredictor prepares to predict every item of the model.
func NewPredictor(job *work.Job, matched *model.Matched) (*Predictor, error) {
	catalog := matched.Model.Catalog()
	f, err := newFeatures(job, matched, catalog.Usable(), 1, expectedScore)
	if err != nil {
		return nil, err
	}
	return &Predictor{Items: f.items, view: f.view(), given: make([]struct{ holder, score int }, len(catalog.IDs))}, nil
}

// Expected returns the posterior mean of a person's score on the i-th of Items.
func (p *Predictor) Expected(person, i int) float64 {
	means, _, _ := p.view.of(person, i)
	return means[0]
}

// Score returns the score that a person has on the i-th of Items; of several, the last.
func (p *Predictor) Score(person, i int) (score int, answered bool) {
	if p.holder != person+1 {
		p.holder = person + 1
		for _, cell := range p.view.Data.Answers[person] {
			if item := p.view.Bank[cell.Item()]; item >= 0 {
				p.given[item].holder, p.given[item].score = p.holder, cell.Score()
			}
		}
	}
	return p.given[p.Items[i]].score, p.given[p.Items[i]].holder == p.holder
}
