package reader

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// answerKey is the table of key=, whatever its form.
type answerKey struct {
	rows []response.KeyRow
	// inOrder says that the rows name no items yet: each has its item's position for an id.
	inOrder bool
	// by names the columns that say whose key a row is, and columns finds them in the responses.
	by      []string
	columns []int
	// recoding is a query of the key with %s for its column of keys, or empty if there is no simple one.
	recoding, keyColumn string
}

// length returns the number of items of a key that is in their order.
func (k *answerKey) length() (items int) {
	for _, row := range k.rows {
		items = max(items, int(row.Item.Bits)+1)
	}
	return items
}

func (k *answerKey) versionColumns() []int {
	if k == nil {
		return nil
	}
	return k.columns
}

// readKey returns the key, or nil if the responses are read without one.
func (r Request) readKey(s *settings, responses table) (*answerKey, error) {
	if !keyOption.Given(s.Values) {
		return nil, nil
	}
	if s.recalled(keyOption.Spec) {
		return r.recallKey(s, responses)
	}
	from, err := source.Open(r.Conn, keyOption.Get(s.Values))
	if err != nil {
		return nil, fmt.Errorf("key=: %w", err)
	}
	key, err := parseKey(from, s, responses)
	if err != nil {
		return nil, fmt.Errorf("key=: %w", err)
	}
	return key, nil
}

// recallKey reads the model's table of keys again, as repeating the option
// would. The model's copy serves if the table is gone, or was a query: a stored
// model is data, and must not get SQL run.
func (r Request) recallKey(s *settings, responses table) (*answerKey, error) {
	key := &answerKey{rows: s.memory.Key}
	for _, row := range key.rows {
		if row.For != nil {
			key.by = slices.Sorted(maps.Keys(row.For))
		}
	}
	for _, name := range key.by {
		found := responses.header.Find(name)
		if found == nil {
			// The key applies only to a source that has the columns it names.
			s.set(keyOption.Spec, "")
			return nil, nil
		}
		key.columns = append(key.columns, found[0])
	}
	from, err := source.Open(r.Conn, keyOption.Get(s.Values))
	if err == nil && !from.IsQuery() {
		current, err := parseKey(from, s, responses)
		if errors.Is(err, host.ErrInterrupted) {
			return nil, err
		}
		if err == nil && !current.inOrder && len(current.by) == len(key.by) {
			// The table may since have been filled with another test's key.
			current.rows = response.Reading{Key: current.rows}.With(s.memory).Key
			return current, nil
		}
	}
	if key.rows == nil {
		return nil, fmt.Errorf("the model's answers were scored by key=%s, which it has no copy of; "+
			"give key= again, or for answers that are already scored add 'reading=plain'", keyOption.Get(s.Values))
	}
	return key, nil
}
