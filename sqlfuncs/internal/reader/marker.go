package reader

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// marker turns raw answers into symbols: 0 or 1 by a key, or the number of the choice made.
// The methods that only ask something of it also take a nil marker.
type marker struct {
	request Request
	codes   codes
	key     *answerKey // nil if there is none
	// recalled says that the key is the model's, and not the call's.
	recalled bool
	keyRows  map[string][]response.KeyRow // by the item's key
	items    []markedItem

	forms     forms
	spellings *interner
	answers   []answer // by spelling
	blank     answer
	// version is that of the row at hand.
	version version
}

// version says whose key applies. The zero version is everyone's.
type version struct{ form, label string }

type markedItem struct {
	id response.ID
	// raw says that the cells are raw answers; nominal, that they are kept apart;
	// closed, that the model lists all that there can be.
	raw, nominal, closed bool
	// everyones holds the keys for any version that has none in byVersion.
	everyones []answer
	byVersion map[string][]answer
	points    float64
	choices   []choice
	evidence  evidence
}

func newMarker(r Request, c codes, key *answerKey, recalled bool) *marker {
	m := &marker{request: r, codes: c, key: key, recalled: recalled, forms: forms{}, spellings: newInterner(host.Blank)}
	m.blank = m.forms.read(host.Null, c)
	if key != nil && !key.inOrder {
		m.indexKey()
	}
	return m
}

func (m *marker) indexKey() {
	m.keyRows = map[string][]response.KeyRow{}
	for _, row := range m.key.rows {
		m.keyRows[row.Item.Key()] = append(m.keyRows[row.Item.Key()], row)
	}
}

func (m *marker) keyed() bool { return m != nil && m.key != nil }

func (m *marker) keyInOrder() bool { return m.keyed() && m.key.inOrder }

func (m *marker) hasKey(item response.ID) bool { return m != nil && m.keyRows[item.Key()] != nil }

// keyedLike reports whether the key has an item whose name differs only in its numbers or spelling.
func (m *marker) keyedLike(name string) bool {
	wanted := stem(name)
	return slices.ContainsFunc(m.key.rows, func(row response.KeyRow) bool { return stem(row.Item.Key()) == wanted })
}

func (m *marker) isNominal(item response.ID) bool {
	if m == nil {
		return false
	}
	return m.request.Choices || m.request.Nominal != nil && m.request.Nominal(item) || m.modelAnswers(item) != nil
}

// modelAnswers returns the categories of one of the model's nominal items, or nil.
func (m *marker) modelAnswers(item response.ID) []response.ID {
	if m.request.Answers == nil {
		return nil
	}
	if known := m.request.Model.Catalog().Find(item); known >= 0 {
		return m.request.Answers(known)
	}
	return nil
}

// alignKey gives the items of the wide layout to a key that is in their order.
func (m *marker) alignKey(items []response.ID) error {
	if !m.keyInOrder() {
		return nil
	}
	if length := m.key.length(); length != len(items) {
		return fmt.Errorf("key= names no items and has %d keys, but the responses have %d items: %s; "+
			"give the key a column item, or choose the items with columns=", length, len(items), response.Sample(items))
	}
	for i := range m.key.rows {
		m.key.rows[i].Item = items[m.key.rows[i].Item.Bits]
	}
	m.key.inOrder = false
	m.indexKey()
	return nil
}

func versionOf(values []host.Value) version {
	var forms, labels []string
	for _, v := range values {
		forms = append(forms, code(v))
		labels = append(labels, tidy(v.Key()))
	}
	return version{strings.Join(forms, "\x00"), strings.Join(labels, ", ")}
}

// chooseVersion reads a row's version from the columns at some places.
func (m *marker) chooseVersion(cells *host.Cells, row int, places []int) {
	if len(places) == 1 && cells.At(row+places[0]).Key() == m.version.label {
		return
	}
	values := make([]host.Value, len(places))
	for i, place := range places {
		values[i] = host.Own(cells.At(row + place))
	}
	m.version = versionOf(values)
}

// itemAt returns an item's state, after setting up the items that are new.
func (m *marker) itemAt(item int32, ids []response.ID) (*markedItem, error) {
	for int(item) >= len(m.items) {
		it, err := m.newItem(ids[len(m.items)])
		if err != nil {
			return nil, err
		}
		m.items = append(m.items, it)
	}
	return &m.items[item], nil
}

func (m *marker) newItem(id response.ID) (markedItem, error) {
	it := markedItem{id: id, nominal: m.isNominal(id)}
	it.raw = it.nominal || m.keyed()
	if m.keyInOrder() {
		return it,
			errors.New("key= names no items, and the long layout has no order of items; give the key a column item")
	}
	for _, v := range m.modelAnswers(id) {
		it.closed = true
		it.choices = append(it.choices, choice{answer: m.forms.read(v, nil)})
	}
	for _, row := range m.keyRows[id.Key()] {
		key := m.forms.read(row.Key, m.codes)
		if key.coded {
			return it, fmt.Errorf("the key %s of item %s is also a code of missing= or wrong=; take it out of one",
				row.Key, id)
		}
		it.points = max(it.points, row.Points)
		it.addKey(key, m.versionOfKey(row))
	}
	return it, nil
}

func (m *marker) versionOfKey(row response.KeyRow) version {
	if row.For == nil {
		return version{}
	}
	var values []host.Value
	for _, name := range m.key.by {
		values = append(values, row.For[name])
	}
	return versionOf(values)
}

func (it *markedItem) addKey(key answer, v version) {
	if v == (version{}) {
		it.everyones = append(it.everyones, key)
	} else {
		if it.byVersion == nil {
			it.byVersion = map[string][]answer{}
		}
		it.byVersion[v.form] = append(it.byVersion[v.form], key)
	}
	if !it.nominal {
		return
	}
	// A key is a choice even if nobody makes it.
	if i := it.findChoice(&key, v); i >= 0 {
		it.choices[i].isKey = true
	} else if !it.closed {
		it.choices = append(it.choices, choice{key, true, v})
	}
}

func (m *marker) answerAt(cells *host.Cells, i int) *answer {
	spelling := m.spellings.at(cells, i)
	if spelling == blank {
		return &m.blank
	}
	if int(spelling) == len(m.answers) {
		m.answers = append(m.answers, m.forms.read(m.spellings.ids[spelling], m.codes))
	}
	return &m.answers[spelling]
}

// mark returns the symbol of a raw answer, or notGiven.
func (m *marker) mark(cells *host.Cells, i int, it *markedItem) (int, error) {
	a := m.answerAt(cells, i)
	keys := it.everyones
	v := version{}
	if own := it.byVersion[m.version.form]; own != nil {
		keys = own
		v = m.version
	}
	isKey := false
	for k := range keys {
		isKey = isKey || a.matches(&keys[k])
	}
	if a.symbol == notGiven && !isKey {
		return notGiven, nil
	}
	it.evidence.note(a, isKey)
	switch {
	case keys == nil && m.needsKey(it):
		return 0, m.lacksKey(it)
	case it.nominal:
		return it.choose(a, v)
	case isKey:
		return 1, nil
	}
	return a.symbol, nil
}

// needsKey reports whether an item's answers are of no use without a key.
func (m *marker) needsKey(it *markedItem) bool {
	if m.recalled && m.request.Purpose == ToScore && m.request.Model.Catalog().Find(it.id) < 0 {
		return false // the model leaves it out
	}
	return m.keyed() && !it.closed && (!it.nominal || m.request.Choices)
}

func (m *marker) lacksKey(it *markedItem) error {
	if it.byVersion != nil {
		return fmt.Errorf("item %s has no key where %s is '%s'; add it to the table of key=, "+
			"or leave those rows out with WHERE", it.id, strings.Join(m.key.by, ", "), m.version.label)
	}
	var keyed []response.ID
	for _, row := range m.key.rows {
		keyed = append(keyed, row.Item)
	}
	hint, found := response.LookAlike([]response.ID{it.id}, keyed)
	if !found {
		hint = "add a row for it, or leave it out of the responses (with ignore= in the wide layout)"
		if !slices.ContainsFunc(m.items, func(other markedItem) bool { return m.hasKey(other.id) }) {
			hint = "the key's items are " + response.Sample(keyed) + "; " + hint
		}
	}
	return fmt.Errorf("item %s has no key in the table of key=; %s", it.id, hint)
}
