package reader

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// ErrTooManyChoices is in the error for an item whose raw answers are too varied to keep apart.
var ErrTooManyChoices = errors.New("different answers")

// marker scores raw answers against a key.
type marker struct {
	codes
	keyed    []response.ID
	accepted map[string][]answer // by the item's key
	items    []markedItem
	keep     bool // number each item's choices, in place of scoring them

	spellings *interner
	answers   []answer // by spelling
	blank     answer
	forms     map[string]int32
}

// answer is a spelling of a raw answer.
type answer struct {
	value   host.Value
	form    int32   // equal for answers that differ only in case or surrounding spaces
	number  float64 // NaN unless it is one, with no leading zero
	meaning int     // where it is not the key: notGiven or 0
	coded   bool    // an option declares its meaning, which then overrides the key
}

// equals says that a key and an answer are one number, and that the spelling of
// either is lost: an import stores 2.50 as 2.5 if its column has only numbers.
func (a *answer) equals(key *answer) bool {
	return a.number == key.number && (a.value.Kind != response.Text || key.value.Kind != response.Text)
}

type markedItem struct {
	keys    []answer
	forms   []int32 // the keys', then the other choices'
	choices []response.Choice
}

func newMarker(r Request, c codes) (*marker, error) {
	if err := r.Options.Refuse("to raw answers, which key= scores as 0 or 1", "lowest"); err != nil {
		return nil, err
	}
	m := &marker{codes: c, keep: r.Choices, accepted: map[string][]answer{}, spellings: newInterner(), forms: map[string]int32{}}
	m.blank = m.read(host.Null)
	if err := m.readKey(r); err != nil {
		return nil, fmt.Errorf("key=: %w", err)
	}
	return m, nil
}

func (m *marker) readKey(r Request) error {
	s, err := source.Open(r.Conn, r.Options.Text("key"))
	if err != nil {
		return err
	}
	item, err := s.One(source.ItemNames...)
	if err != nil {
		return err
	}
	key, err := s.One("key")
	if err != nil {
		return err
	}
	return s.Each([]int{item, key}, func(row []host.Value) error {
		if host.Blank(row[0]) || host.Blank(row[1]) {
			return nil
		}
		accepted := m.read(row[1])
		if accepted.coded {
			return fmt.Errorf("the key %s of item %s is also a code of missing= or wrong=; take it out of one", row[1], row[0])
		}
		m.keyed, m.accepted[row[0].Key()] = append(m.keyed, row[0]), append(m.accepted[row[0].Key()], accepted)
		return nil
	})
}

func (m *marker) read(v host.Value) answer {
	trimmed := strings.TrimSpace(v.Key())
	form := strings.ToLower(trimmed)
	if _, known := m.forms[form]; !known {
		m.forms[form] = int32(len(m.forms))
	}
	a := answer{value: v, form: m.forms[form], number: math.NaN()}
	if x, ok := host.Number(v); ok && (len(trimmed) < 2 || trimmed[0] != '0' || trimmed[1] == '.') {
		a.number = x
	}
	if v.Kind == response.Text {
		a.value.Text = trimmed
	}
	// Only NA in capitals means not given: Na can be an answer.
	if a.meaning, a.coded = m.codes[code(v)]; !a.coded && (trimmed == "" || trimmed == "NA") {
		a.meaning = notGiven
	}
	return a
}

// reach looks up the keys of the items that are new.
func (m *marker) reach(items []response.ID) {
	for _, id := range items[len(m.items):] {
		var item markedItem
		for _, key := range m.accepted[id.Key()] {
			if !slices.Contains(item.forms, key.form) {
				item.keys, item.forms, item.choices = append(item.keys, key), append(item.forms, key.form), append(item.choices, response.Choice{Value: key.value, IsKey: true})
			}
		}
		m.items = append(m.items, item)
	}
}

func (m *marker) mark(cells *host.Cells, i int, item int32, items []response.ID) (int, error) {
	if int(item) >= len(m.items) {
		m.reach(items)
	}
	a, it, id := &m.blank, &m.items[item], &items[item]
	if spelling := m.spellings.at(cells, i); spelling != blank {
		if int(spelling) == len(m.answers) {
			m.answers = append(m.answers, m.read(m.spellings.ids[spelling]))
		}
		a = &m.answers[spelling]
	}
	choice := slices.Index(it.forms, a.form)
	for k := 0; k < len(it.keys) && (choice < 0 || choice >= len(it.keys)); k++ {
		if a.equals(&it.keys[k]) {
			choice = k
		}
	}
	switch isKey := 0 <= choice && choice < len(it.keys); {
	case a.meaning == notGiven && !isKey:
		return notGiven, nil
	case it.keys == nil:
		hint, found := response.LookAlike([]response.ID{*id}, m.keyed)
		if !found {
			hint = "add a row for it, or leave it out of the responses (with ignore= in the wide layout)"
		}
		return 0, fmt.Errorf("item %s has no key in the table of key=; %s", id, hint)
	case !m.keep && isKey:
		return 1, nil
	case !m.keep:
		return 0, nil
	case choice < 0:
		choice, it.forms, it.choices = len(it.forms), append(it.forms, a.form), append(it.choices, response.Choice{Value: a.value})
	}
	if choice >= response.MaxCategories {
		return 0, fmt.Errorf("item %s has %d or more %w and the limit is %d; group the rare ones in a query", id, choice+1, ErrTooManyChoices, response.MaxCategories)
	}
	return choice, nil
}
