package irt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// member is one member of an [ItemRow]'s JSON. Nearly all of a large model is such rows, and going through this table
// is three times as fast as going through struct tags.
type member struct {
	name string
	// field returns a pointer to the member's value.
	field func(*ItemRow) any
	// optional members are left out where they would be null.
	optional bool
}

var rowMembers = []member{
	{name: "item", field: func(r *ItemRow) any { return &r.ID }},
	{name: "model", field: func(r *ItemRow) any { return &r.Kind }},
	{name: "n", field: func(r *ItemRow) any { return &r.N }},
	{name: "mean", field: func(r *ItemRow) any { return &r.Mean }},
	{name: "a", field: func(r *ItemRow) any { return &r.A }},
	{name: "b", field: func(r *ItemRow) any { return &r.B }},
	{name: "c", field: func(r *ItemRow) any { return &r.C }},
	{name: "d", field: func(r *ItemRow) any { return &r.D }},
	{name: "steps", field: func(r *ItemRow) any { return &r.Steps }},
	{name: "se_a", field: func(r *ItemRow) any { return &r.SEA }},
	{name: "se_b", field: func(r *ItemRow) any { return &r.SEB }},
	{name: "se_c", field: func(r *ItemRow) any { return &r.SEC }},
	{name: "se_steps", field: func(r *ItemRow) any { return &r.SESteps }},
	{name: "scale", field: func(r *ItemRow) any { return (*model.Number)(&r.Scale) }},
	{name: "flags", field: func(r *ItemRow) any { return &r.Flags }},
	{name: "displacement", field: func(r *ItemRow) any { return &r.Displacement }, optional: true},
	{name: "answers", field: func(r *ItemRow) any { return &r.Answers }, optional: true},
	{name: "dimension", field: func(r *ItemRow) any { return &r.Dimension }, optional: true},
}

// writeItems writes the array of the items' rows. They are flat, so that a view in plain SQL can read them.
func writeItems(job *work.Job, text *strings.Builder, items []Item) error {
	const usualRow = 256 // bytes
	type part struct {
		rows []byte
		err  error
	}
	text.Grow(usualRow * len(items))
	parts := work.NewPerWorker(job, func() *part { return &part{} })
	text.WriteByte('[')
	var failed error
	cancelled := job.Ordered((len(items)+itemsPerTask-1)/itemsPerTask, func(worker, task int) {
		p := parts.Get(worker)
		p.rows, p.err = appendRows(p.rows[:0], items[task*itemsPerTask:min(len(items), (task+1)*itemsPerTask)])
	}, func(worker, task int) {
		p := parts.Get(worker)
		failed = cmp.Or(failed, p.err)
		if task > 0 {
			text.WriteByte(',')
		}
		text.Write(p.rows)
	})
	text.WriteByte(']')
	return cmp.Or(failed, cancelled)
}

// appendRows appends the items' rows, with commas between them.
func appendRows(text []byte, items []Item) (_ []byte, err error) {
	var row ItemRow
	for i := range items {
		for k := range items[i].RowCount() {
			if i+k > 0 {
				text = append(text, ',')
			}
			row = items[i].Row(k)
			if text, err = appendRow(text, &row); err != nil {
				return nil, err
			}
		}
	}
	return text, nil
}

func appendRow(text []byte, row *ItemRow) (_ []byte, err error) {
	separator := byte('{')
	for _, m := range rowMembers {
		field := m.field(row)
		null := isNull(field)
		if null && m.optional {
			continue
		}
		text = append(append(append(text, separator, '"'), m.name...), '"', ':')
		separator = ','
		if null {
			text = append(text, "null"...)
		} else if text, err = appendValue(text, field); err != nil {
			return nil, err
		}
	}
	return append(text, '}'), nil
}

func isNull(field any) bool {
	switch value := field.(type) {
	case *model.Number:
		return !value.Known()
	case *[]model.Number:
		return *value == nil
	case *[]NominalAnswer:
		return *value == nil
	case **int:
		return *value == nil
	case *response.Flags:
		return *value == 0
	case *string:
		return *value == ""
	}
	return false
}

func appendValue(text []byte, field any) ([]byte, error) {
	switch value := field.(type) {
	case *model.Number:
		return strconv.AppendFloat(text, float64(*value), 'g', -1, 64), nil
	case **int:
		return strconv.AppendInt(text, int64(**value), 10), nil
	case *Kind:
		return jsontext.AppendQuote(text, *value)
	case json.Marshaler:
		own, err := value.MarshalJSON()
		return append(text, own...), err
	}
	own, err := json.Marshal(field, jsonOptions)
	return append(text, own...), err
}

// UnmarshalJSONFrom reads the array of rows. An absent figure is unknown, where zero would be a wrong number.
func (g *ItemMerger) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if err := expect(decoder, '[', "items must be an array"); err != nil {
		return err
	}
	var row ItemRow
	for decoder.PeekKind() != ']' {
		row = ItemRow{Item: NewItem(response.ID{}, "", 0)}
		if err := readRow(decoder, &row); err != nil {
			return err
		}
		if err := g.Add(&row); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func expect(decoder *jsontext.Decoder, kind jsontext.Kind, otherwise string) error {
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() != kind {
		err = fmt.Errorf("%s, and not %.40s", otherwise, token)
	}
	return err
}

func readRow(decoder *jsontext.Decoder, row *ItemRow) error {
	if err := expect(decoder, '{', "each of items must be an object"); err != nil {
		return err
	}
	for next := 0; decoder.PeekKind() != '}'; next++ {
		quoted, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		// Members mostly come in the table's order.
		name := quoted[1 : len(quoted)-1]
		if next >= len(rowMembers) || rowMembers[next].name != string(name) {
			next = slices.IndexFunc(rowMembers, func(m member) bool { return m.name == string(name) })
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if next < 0 || string(value) == "null" {
			continue
		}
		if err := readValue(value, rowMembers[next].field(row)); err != nil {
			return fmt.Errorf("%s of item %s: %w", rowMembers[next].name, row.ID, err)
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func readValue(text []byte, field any) error {
	switch value := field.(type) {
	case json.Unmarshaler:
		return value.UnmarshalJSON(text)
	case **int:
		if n, err := strconv.Atoi(string(text)); err == nil {
			*value = &n
			return nil
		}
	case *Kind:
		for _, itemModel := range itemmodel.All() {
			if text[0] == '"' && itemModel.Name == string(text[1:len(text)-1]) {
				*value = Kind(itemModel.Name)
				return nil
			}
		}
	}
	return json.Unmarshal(text, field, jsonOptions)
}
