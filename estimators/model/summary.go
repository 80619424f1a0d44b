package model

import (
	"fmt"
	"math"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/response"
)

const (
	// Version is the release of psyql.
	Version = "0.2.0"
	// Format is the version of the models' JSON.
	Format = 2
)

// Family tells the sorts of model apart.
type Family string

// The families.
const (
	IRT       Family = "irt"
	Diagnosis Family = "cdm"
	Tracing   Family = "kt"
)

// Summary is the head of a model's JSON.
type Summary struct {
	Format int    `json:"format"`
	Family Family `json:"family"`
	Model  string `json:"model"`
	// NItems and NParameters follow from the bank. After a fit, NParameters counts those that it estimated.
	NItems      int `json:"n_items"`
	NParameters int `json:"n_parameters"`
	Record
	// Reading is how the bank's answers are read.
	Reading response.Reading `json:"reading,omitzero"`
	Version string           `json:"version"`
}

// Record is what a fit found of its data. It is no part of the bank: a bank that
// was typed in, or whose items have changed since the fit, has none.
type Record struct {
	LogLik      Number             `json:"loglik"`
	AIC         Number             `json:"aic"`
	BIC         Number             `json:"bic"`
	NPersons    *int               `json:"n_persons"`
	NResponses  *int               `json:"n_responses"`
	Iterations  *int               `json:"iterations"`
	Converged   *bool              `json:"converged"`
	Termination engine.Termination `json:"stopped_by,omitempty"`
	Options     map[string]string  `json:"options"`
}

// NoRecord returns the record of a bank that has not been fitted.
func NoRecord() Record {
	return Record{LogLik: Unknown, AIC: Unknown, BIC: Unknown, Options: map[string]string{}}
}

// NewSummary returns the summary of a model that has not been fitted.
func NewSummary(family Family, name string, items, parameters int) Summary {
	return Summary{
		Format:      Format,
		Family:      family,
		Model:       name,
		NItems:      items,
		NParameters: parameters,
		Record:      NoRecord(),
		Version:     Version,
	}
}

// UnreadSummary returns what to parse JSON into, so that absent members do not read as zero.
func UnreadSummary() Summary { return Summary{NItems: -1, NParameters: -1, Record: NoRecord()} }

// Head returns the summary itself, for the models that embed it.
func (s *Summary) Head() *Summary { return s }

// ReadingWith returns the reading of a bank to which another's items are added. A bank has one lowest score, so items
// whose scores count from another would be read a category off. Typed-in items say nothing of that, and fit any bank.
func (s *Summary) ReadingWith(added *Summary) (response.Reading, error) {
	own, other := s.Reading.Lowest(), added.Reading.Lowest()
	if stated := other != 0 || added.NResponses != nil; stated && other != own {
		return response.Reading{}, fmt.Errorf("the scores of its items count from %d, and those of the bank from %d; "+
			"recode their answers to count from %d, and fit them again with 'lowest=%d'", other, own, own, own)
	}
	return s.Reading.With(added.Reading), nil
}

// SetEstimate records how the model fitted the data, and why the iteration stopped.
func (s *Summary) SetEstimate(data *response.Data, loglik float64, estimate engine.Estimate) {
	persons := data.Respondents()
	s.LogLik = Number(loglik)
	s.AIC, s.BIC = Criteria(loglik, s.NParameters, persons)
	s.NPersons = new(int(math.Round(persons)))
	s.NResponses = new(data.Responses())
	s.Iterations = &estimate.Iterations
	s.Converged = new(estimate.Termination.Converged())
	s.Termination = estimate.Termination
	s.Reading = data.Reading
}

// Criteria returns Akaike's criterion, −2·loglik + 2k, and Schwarz's, −2·loglik + k·ln N.
func Criteria(loglik float64, parameters int, persons float64) (aic, bic Number) {
	k := float64(parameters)
	return Number(-2*loglik + 2*k), Number(-2*loglik + k*math.Log(persons))
}

// Reconcile holds a summary that was parsed into [UnreadSummary] against the one
// that its bank implies. It works out the members that are absent, and refuses
// those that an edit has left wrong.
//
// Format 1 was read whatever its edits. Such a model keeps its bank, and loses a record that is no longer its own.
func (s *Summary) Reconcile(implied Summary) error {
	if s.Format == 1 {
		s.Reading = response.ReadingFromOptions(s.Options)
	}
	edited := s.NItems >= 0 && s.NItems != implied.NItems
	if edited && s.Format > 1 {
		return fmt.Errorf("n_items is %d and it has %d items; change the items with the options add=, retire= and "+
			"drop= of irt_bank or cdm_bank, or remove n_items, which also drops the record of the fit",
			s.NItems, implied.NItems)
	}
	if edited || s.NItems < 0 || s.NParameters < 0 {
		s.Record = NoRecord()
		s.Model = implied.Model
		s.NItems = implied.NItems
		s.NParameters = implied.NParameters
	}
	if s.Format > 1 {
		aic, _ := Criteria(float64(s.LogLik), s.NParameters, 1)
		if err := CheckDerived("aic", s.AIC, aic, "−2·loglik + 2·n_parameters"); err != nil {
			return err
		}
	}
	s.Format = Format
	return nil
}

// CheckDerived refuses a stored figure that disagrees with the value that a
// formula gives it. A figure that is absent or null agrees with any.
func CheckDerived(member string, stored, derived Number, formula string) error {
	// A program that rewrites JSON may keep as few as 15 digits, and sums lose a few more.
	const precision = 1e-9
	if !stored.Known() || math.Abs(float64(stored-derived)) <= precision*max(1, math.Abs(float64(derived))) {
		return nil
	}
	return fmt.Errorf("%s is %v, but %s is %v; %[1]s is worked out from those, so remove it when you edit them",
		member, stored, formula, derived)
}
