package kt

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/psyql/psyql/estimators/model"
)

// document is a model without its methods, so that the JSON library does not call them.
type document Model

// MarshalJSON writes the model.
func (m *Model) MarshalJSON() ([]byte, error) {
	return json.Marshal((*document)(m), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// UnmarshalJSON is [Parse] for a model inside other JSON.
func (m *Model) UnmarshalJSON(text []byte) error {
	parsed, err := Parse(text)
	if err == nil {
		*m = *parsed
	}
	return err
}

// Parse reads a model's JSON.
func Parse(text []byte) (*Model, error) {
	m := &Model{Summary: model.UnreadSummary()}
	if err := json.Unmarshal(text, (*document)(m)); err != nil {
		return nil, model.Damaged(err)
	}
	if m.Family != model.Tracing {
		return nil, model.Damaged(fmt.Errorf("its family is '%s' and not '%s'", m.Family, model.Tracing))
	}
	if err := m.prepare(); err != nil {
		return nil, model.Damaged(err)
	}
	if err := m.Reconcile(m.impliedSummary()); err != nil {
		return nil, model.Damaged(err)
	}
	return m, nil
}

// UnmarshalJSONFrom leaves an absent difficulty unknown, where 0 would be a wrong number. An absent slope is 1.
func (it *Item) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Item
	*it = Item{N: -1, B: model.Unknown, SEB: model.Unknown, A: 1}
	return json.UnmarshalDecode(decoder, (*plain)(it))
}

// UnmarshalJSONFrom takes an absent slope as 1, and any other absent effect as none.
func (s *Skill) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plain Skill
	*s = Skill{Slope: 1}
	return json.UnmarshalDecode(decoder, (*plain)(s))
}
