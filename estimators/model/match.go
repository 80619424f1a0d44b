package model

import (
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Matched is a set of responses set against a model.
type Matched struct {
	Model Model
	Data  *response.Data
	// Bank is the model's index of each item of the data, or −1.
	Bank []int
	// N and Flags give each person's number of usable answers and warnings.
	N     []int32
	Flags []response.Flags

	Posterior Posterior
	// Blocks is those of a posterior that lists its points, and nil for any other.
	Blocks []*Block
}

// Match finds the data's items in the model, and conditions the model on the answers to them.
func Match(job *work.Job, m Model, data *response.Data) (*Matched, error) {
	matched, err := Align(m, data)
	if err != nil {
		return nil, err
	}
	matched.Posterior, err = m.Condition(job, matched)
	if err != nil {
		return nil, err
	}
	return matched, nil
}

// Align is [Match] without the posterior.
func Align(m Model, data *response.Data) (*Matched, error) {
	bank, err := m.Catalog().Locate(data.Items, "the source")
	if err != nil {
		return nil, err
	}
	matched := &Matched{Model: m, Data: data, Bank: bank}
	matched.countAnswers()
	return matched, nil
}

func (m *Matched) countAnswers() {
	m.N = make([]int32, len(m.Data.Persons))
	m.Flags = make([]response.Flags, len(m.Data.Persons))
	anyUnknown := slices.Contains(m.Bank, -1)
	for person, answers := range m.Data.Answers {
		usable := len(answers)
		for i := 0; anyUnknown && i < len(answers); i++ {
			if m.Bank[answers[i].Item()] < 0 {
				usable--
			}
		}
		m.N[person] = int32(usable)
		m.Flags[person] = response.NoResponses.If(usable == 0) | response.UnknownItems.If(usable < len(answers))
	}
}

// Respondents returns the weighted number of persons who answered an item of the model.
func (m *Matched) Respondents() (persons float64) {
	for person, n := range m.N {
		if n > 0 {
			persons += m.Data.Weight(person)
		}
	}
	return persons
}

// personsPerTask is enough persons to repay handing them to a worker.
const personsPerTask = 256

// EachPerson shows every person to see, with the worker's own view of the
// posterior. Workers call see at the same time.
func (m *Matched) EachPerson(job *work.Job, see func(worker int, view View, person int)) error {
	views := work.NewPerWorker(job, func() *View { return new(m.Posterior.NewView()) })
	return job.Ranges(len(m.N), personsPerTask, func(worker, from, to int) {
		view := *views.Get(worker)
		for person := from; person < to && job.Err() == nil; person++ {
			see(worker, view, person)
		}
	})
}

// Moments is each person's posterior mean and variance on each of a model's dimensions.
type Moments struct {
	Dimensions       int
	means, variances []float64
}

// Means returns one person's means.
func (m Moments) Means(person int) []float64 { return m.means[person*m.Dimensions:][:m.Dimensions] }

// Variances returns one person's variances.
func (m Moments) Variances(person int) []float64 {
	return m.variances[person*m.Dimensions:][:m.Dimensions]
}

// Moments works out every person's moments.
func (m *Matched) Moments(job *work.Job) (Moments, error) {
	moments := Moments{Dimensions: len(m.Model.Catalog().Dimensions)}
	size := len(m.N) * moments.Dimensions
	if err := job.Hold(16*float64(size), "the persons' estimates"); err != nil {
		return moments, err
	}
	moments.means = make([]float64, size)
	moments.variances = make([]float64, size)
	if listing, ok := m.Posterior.(*Listing); ok {
		return moments, listing.allMoments(job, moments)
	}
	return moments, m.EachPerson(job, func(_ int, view View, person int) {
		view.Moments(person, moments.Means(person), moments.Variances(person))
	})
}
