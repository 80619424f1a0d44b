// Package model holds what item response and diagnosis models have in common:
// the head of their JSON, and how one is matched to a set of responses.
package model

import (
	"errors"
	"math"

	"github.com/psyql/psyql/estimators/response"
)

const (
	// Version is the release of psyql.
	Version = "0.1.0"
	// Format is the version of the models' JSON.
	Format = 1
)

// Family tells item response models from diagnosis models.
type Family string

// The families.
const (
	IRT       Family = "irt"
	Diagnosis Family = "cdm"
)

// Summary is the head of a model's JSON. A bank that was typed in has no figures of fit.
type Summary struct {
	Format      int               `json:"format"`
	Family      Family            `json:"family"`
	Model       string            `json:"model"`
	LogLik      Number            `json:"loglik"`
	AIC         Number            `json:"aic"`
	BIC         Number            `json:"bic"`
	NParameters int               `json:"n_parameters"`
	NPersons    *int              `json:"n_persons"`
	NItems      int               `json:"n_items"`
	NResponses  *int              `json:"n_responses"`
	Iterations  *int              `json:"iterations"`
	Converged   *bool             `json:"converged"`
	Options     map[string]string `json:"options"`
	Version     string            `json:"version"`
}

// NewSummary returns the summary of a model that has not been fitted.
func NewSummary(family Family, name string, items, parameters int) Summary {
	return Summary{
		Format: Format, Family: family, Model: name, LogLik: Unknown, AIC: Unknown, BIC: Unknown,
		NParameters: parameters, NItems: items, Options: map[string]string{}, Version: Version,
	}
}

// Head returns the summary itself, for the models that embed it.
func (s *Summary) Head() *Summary { return s }

// SetFit records how the model fitted the data.
func (s *Summary) SetFit(data *response.Data, loglik float64, iterations int, converged bool) {
	persons := data.Respondents()
	s.LogLik = Number(loglik)
	s.AIC, s.BIC = Criteria(loglik, s.NParameters, persons)
	s.NPersons, s.NResponses = new(int(math.Round(persons))), new(data.Responses())
	s.Iterations, s.Converged = &iterations, &converged
}

// Criteria returns Akaike's and Schwarz's information criteria.
func Criteria(loglik float64, parameters int, persons float64) (aic, bic Number) {
	return Number(-2*loglik + 2*float64(parameters)), Number(-2*loglik + math.Log(persons)*float64(parameters))
}

// Prior says which items get a weak prior.
type Prior string

// The choices of prior. The zero value acts as Auto.
const (
	Auto Prior = "auto" // only those that the data cannot determine
	None Prior = "none"
	Weak Prior = "weak" // all
)

// ErrNoResponses is the error for data in which nobody answered anything.
var ErrNoResponses = errors.New("no responses: the source has no rows, or every score in it means not given")
