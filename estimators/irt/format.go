package irt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// document is a model's JSON. It is read and written as a stream, in one pass, since a bank can have a million items.
type document struct {
	model.Summary
	RHat       *model.Number `json:"rhat,omitempty"`
	ESS        *model.Number `json:"ess,omitempty"`
	Link       *Line         `json:"link,omitempty"`
	Population Population    `json:"population"`
	Norm       storedNorm    `json:"norm"`
	Raters     []Rater       `json:"raters,omitempty"`
	// Rows is only read here; [writeItems] writes it.
	Rows ItemMerger `json:"items,omitzero"`
}

// storedNorm says whether the norm only repeats the population, so that an edit of one alone can be noticed.
type storedNorm struct {
	Distribution
	Follows bool `json:"follows_population,omitzero"`
}

func (b *Bank) storedNorm() storedNorm {
	return storedNorm{Distribution: b.Norm, Follows: b.Norm.equals(b.Population.Pooled())}
}

var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// MarshalJSON writes the model in the present format.
func (m *Model) MarshalJSON() ([]byte, error) {
	job := work.New(context.Background())
	job.Threads = 1
	text, err := m.JSON(job)
	return []byte(text), err
}

// JSON is [Model.MarshalJSON] on a job's threads.
func (m *Model) JSON(job *work.Job) (string, error) {
	head, err := json.Marshal(&document{
		Summary: m.Summary, RHat: m.RHat, ESS: m.ESS, Link: m.Link,
		Population: m.Population, Norm: m.storedNorm(), Raters: m.Raters,
	}, jsonOptions)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Write(head[:len(head)-len("}")])
	text.WriteString(`,"items":`)
	err = writeItems(job, &text, m.Items)
	text.WriteByte('}')
	return text.String(), err
}

// UnmarshalJSON is [Parse] for a model inside other JSON.
func (m *Model) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(text)
	if err == nil {
		*m = *parsed
	}
	return err
}

// Parse reads a model's JSON in any format. Only free parameters are used. A member that follows from them is worked
// out if it is absent, and is an error if it contradicts them.
func Parse(text []byte) (*Model, error) {
	const shortRow = 100 // bytes
	d := document{Summary: model.UnreadSummary()}
	d.Rows.Items = make([]Item, 0, min(bytes.Count(text, []byte("{")), len(text)/shortRow))
	if err := json.Unmarshal(text, &d, jsonOptions); err != nil {
		return nil, model.Damaged(err)
	}
	if d.Format == 1 {
		d.upgradeFromFormat1()
	}
	for i := range d.Rows.Items {
		if err := d.Rows.Items[i].checkDerived(); err != nil {
			return nil, model.Damaged(fmt.Errorf("item %s: %w", d.Rows.Items[i].ID, err))
		}
	}
	bank := Bank{Population: d.Population, Norm: d.Norm.Distribution, Raters: d.Raters, Items: d.Rows.Items}
	m := &Model{Summary: d.Summary, RHat: d.RHat, ESS: d.ESS, Link: d.Link, Bank: bank}
	if err := m.prepare(); err != nil {
		return nil, model.Damaged(err)
	}
	if d.Norm.Follows && !m.storedNorm().Follows {
		return nil, model.Damaged(errors.New("norm follows the population, and they now differ; after an edit of " +
			"the population remove norm, and after one of the norm remove norm.follows_population"))
	}
	if err := m.Reconcile(m.impliedSummary()); err != nil {
		return nil, model.Damaged(err)
	}
	return m, nil
}

// upgradeFromFormat1 forgets the members that format 1 never checked, so that they are worked out afresh. That format
// has no norm, which then is the population with its groups pooled.
func (d *document) upgradeFromFormat1() {
	for i := range d.Rows.Items {
		item := &d.Rows.Items[i]
		item.D = model.Unknown
		if item.Steps != nil {
			item.B = model.Unknown
		}
	}
	for g := range d.Population.Groups {
		if group := &d.Population.Groups[g]; group.Reference {
			d.Population.Distribution = group.Distribution
		}
	}
}

// checkDerived fails if an edit changed a parameter and left a figure that follows from it as it was.
func (it *Item) checkDerived() error {
	derived := *it
	derived.Derive()
	return cmp.Or(
		model.CheckDerived("b", it.B, derived.B, "the mean of steps"),
		model.CheckDerived("d", it.D, derived.D, "−scale·a·b"),
	)
}

// UnmarshalJSONFrom leaves absent figures unknown.
func (r *Rater) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Rater
	*r = NewRater(response.ID{})
	return json.UnmarshalDecode(decoder, (*plain)(r))
}

// UnmarshalJSONFrom leaves absent figures unknown.
func (a *NominalAnswer) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain NominalAnswer
	*a = NominalAnswer{A: model.Unknown, D: model.Unknown, SEA: model.Unknown, SED: model.Unknown}
	return json.UnmarshalDecode(decoder, (*plain)(a))
}

// UnmarshalJSONFrom leaves absent figures unknown.
func (c *Correlation) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Correlation
	*c = Correlation{Correlation: model.Unknown, SE: model.Unknown}
	return json.UnmarshalDecode(decoder, (*plain)(c))
}
