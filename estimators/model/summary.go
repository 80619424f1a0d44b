// Package model holds what item response and diagnosis models have in common:
// the head of their JSON, and how one is matched to a set of responses.
package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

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

// FamilyOf checks that text is a model in a format that this release reads.
func FamilyOf(text []byte) (Family, error) {
	var head struct {
		Format int    `json:"format"`
		Family Family `json:"family"`
	}
	switch err := json.Unmarshal(text, &head); {
	case err != nil:
		return "", Damaged(err)
	case head.Format > Format:
		return "", fmt.Errorf("the model has format %d and psyql %s reads up to format %d; upgrade psyql", head.Format, Version, Format)
	case head.Format < 1 || head.Family != IRT && head.Family != Diagnosis:
		return "", Damaged(errors.New("it lacks a valid format or family"))
	}
	return head.Family, nil
}

// Damaged words the error for a model's JSON that cannot be used.
func Damaged(cause error) error {
	return fmt.Errorf("the model's JSON is damaged or is not a psyql model (%w); restore it or fit it again", cause)
}

// Number is a figure that may be undefined: NaN in Go, null in JSON and SQL.
type Number float64

// Unknown is the undefined Number.
var Unknown = Number(math.NaN())

// Known reports whether the number is finite.
func (n Number) Known() bool { return n-n == 0 }

// String writes the number for a message.
func (n Number) String() string {
	if math.IsNaN(float64(n)) {
		return "NULL"
	}
	return strconv.FormatFloat(float64(n), 'g', -1, 64)
}

// MarshalJSON writes the shortest text that reads back as the same number.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Known() {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(make([]byte, 0, 24), float64(n), 'g', -1, 64), nil
}

// UnmarshalJSON reads a number or null.
func (n *Number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*n = Unknown
		return nil
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if *n = Number(x); err != nil {
		return fmt.Errorf("%.40s is not a number", text)
	}
	return nil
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
