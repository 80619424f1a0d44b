package reader

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// answers is one person's responses as a JSON object, read as rows of person 1.
type answers string

var answersHeader = source.Header{"person", "item", "score"}

func isAnswers(argument string) bool { return strings.HasPrefix(strings.TrimSpace(argument), "{") }

// IsBrief reports whether an argument is a few answers of one person, which are read with no other goroutine.
func IsBrief(argument string) bool {
	return len(argument) < leastPiped && (isAnswers(argument) || isRecords(argument))
}

func (a answers) Scan(columns []int, receive func(*host.Cells) error) error {
	var (
		cells host.Cells
		rowid int
	)
	add := func(item, score host.Value) {
		rowid++
		row := [...]host.Value{host.Int(rowid), host.Int(1), item, score}
		for _, column := range columns {
			cells.Append(row[column-source.RowID])
		}
	}
	add(host.Null, host.Null) // so that {} is a person too
	if err := a.parse(add); err != nil {
		return fmt.Errorf(`the answers %s are not a JSON object such as {"item": 1}: %w`, host.Text(a), err)
	}
	return receive(&cells)
}

var errNotClosed = errors.New("it is not closed")

func (a answers) parse(add func(item, score host.Value)) error {
	decoder := json.NewDecoder(strings.NewReader(string(a)))
	decoder.UseNumber()
	if err := readObject(decoder, "item", add); err != nil {
		return err
	}
	return checkEnd(decoder)
}

func checkEnd(decoder *json.Decoder) error {
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows it")
	}
	return nil
}

// readObject passes on each member of a flat object, whose keys the errors call by a noun. It goes token by token,
// since a map would lose a repeated key.
func readObject(decoder *json.Decoder, noun string, add func(key, value host.Value)) error {
	opening, err := decoder.Token()
	if err != nil {
		return err
	}
	if opening != json.Delim('{') {
		return errors.New("it is not an object")
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		key := host.Text(fmt.Sprint(name))
		value := host.Null
		switch token := token.(type) {
		case json.Delim:
			return fmt.Errorf("%s %s has a list or an object for its value", noun, key)
		case json.Number:
			if err := value.UnmarshalJSON([]byte(token)); err != nil {
				return fmt.Errorf("%s %s has the value %s", noun, key, token)
			}
		case string, bool:
			value = host.Text(fmt.Sprint(token))
		}
		add(key, value)
	}
	if _, err := decoder.Token(); err != nil {
		return errNotClosed
	}
	return nil
}
