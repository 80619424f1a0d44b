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
func IsBrief(argument string) bool { return len(argument) < leastPiped && isAnswers(argument) }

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

// parse goes token by token, since a map would lose a repeated key.
func (a answers) parse(add func(item, score host.Value)) error {
	decoder := json.NewDecoder(strings.NewReader(string(a)))
	decoder.UseNumber()
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		item := host.Text(fmt.Sprint(key))
		score := host.Null
		switch value := token.(type) {
		case json.Delim:
			return fmt.Errorf("item %s has a list or an object for its score", item)
		case json.Number:
			if err := score.UnmarshalJSON([]byte(value)); err != nil {
				return fmt.Errorf("item %s has the score %s", item, value)
			}
		case string, bool:
			score = host.Text(fmt.Sprint(value))
		}
		add(item, score)
	}
	if _, err := decoder.Token(); err != nil {
		return errors.New("it is not closed")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more text follows it")
	}
	return nil
}
