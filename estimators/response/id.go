package response

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind is the type of an [ID].
type Kind uint8

// The kinds of ID. The zero ID is None.
const (
	None Kind = iota
	Integer
	Real
	Text
	Bytes
)

// ID names a person, an item or a group, and keeps the type that it came with.
type ID struct {
	Kind Kind
	Bits int64  // an Integer, or the bits of a Real
	Text string // Text or Bytes
}

// IntegerID returns the ID of a whole number.
func IntegerID(n int64) ID { return ID{Kind: Integer, Bits: n} }

// RealID returns the ID of a floating-point number.
func RealID(x float64) ID { return ID{Kind: Real, Bits: int64(math.Float64bits(x))} }

// TextID returns the ID of a name.
func TextID(name string) ID { return ID{Kind: Text, Text: name} }

// Float returns the value of an Integer or a Real.
func (id ID) Float() float64 {
	if id.Kind == Real {
		return math.Float64frombits(uint64(id.Bits))
	}
	return float64(id.Bits)
}

// Key is equal for IDs that name the same thing: 7, 7.0 and '7', but not '007'.
func (id ID) Key() string {
	switch id.Kind {
	case Integer:
		return strconv.FormatInt(id.Bits, 10)
	case Real:
		if x := id.Float(); math.Abs(x) < 1e19 {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return strconv.FormatFloat(id.Float(), 'g', -1, 64)
	}
	return id.Text
}

// String writes the ID for a message, as SQL would.
func (id ID) String() string {
	const longest = 60
	switch id.Kind {
	case None:
		return "NULL"
	case Text:
		if runes := []rune(id.Text[:min(len(id.Text), 4*longest+4)]); len(runes) > longest {
			return "'" + string(runes[:longest]) + "…'"
		}
		return "'" + id.Text + "'"
	case Bytes:
		return fmt.Sprintf("x'%.*x'", longest/2, id.Text)
	}
	return id.Key()
}

// MarshalJSON writes a number or a string.
func (id ID) MarshalJSON() ([]byte, error) {
	switch id.Kind {
	case None:
		return []byte("null"), nil
	case Integer, Real:
		number := id.Key()
		if id.Kind == Real && !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
		return []byte(number), nil
	}
	return json.Marshal(id.Text)
}

// UnmarshalJSON reads what [ID.MarshalJSON] writes.
func (id *ID) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*id = ID{}
	} else if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*id = IntegerID(n)
	} else if x, err := strconv.ParseFloat(string(text), 64); err == nil {
		*id = RealID(x)
	} else {
		*id = ID{Kind: Text}
		return json.Unmarshal(text, &id.Text)
	}
	return nil
}

// Index finds IDs by their key.
type Index map[string]int

// NewIndex maps each ID to its position.
func NewIndex(ids []ID) Index {
	index := make(Index, len(ids))
	for i, id := range ids {
		index[id.Key()] = i
	}
	return index
}

// Find returns the ID's position, or −1.
func (index Index) Find(id ID) int {
	if i, ok := index[id.Key()]; ok {
		return i
	}
	return -1
}

// LookAlike searches for one of ids that differs from one of known only in
// letter case, spaces or leading zeros, and describes the first such pair.
func LookAlike(ids, known []ID) (hint string, found bool) {
	if len(ids) == 0 {
		return "", false
	}
	loose := func(id ID) string {
		return strings.TrimLeft(strings.ToLower(strings.Join(strings.Fields(id.Key()), "")), "0")
	}
	wanted := make(map[string]ID, len(ids))
	for _, id := range ids {
		wanted[loose(id)] = id
	}
	for _, other := range known {
		if id, ok := wanted[loose(other)]; ok {
			return fmt.Sprintf("%s differs from %s only in case, spaces or leading zeros; spell them alike", id, other), true
		}
	}
	return "", false
}

// Sample lists the first few IDs for a message.
func Sample(ids []ID) string {
	const shown = 5
	names := make([]string, min(len(ids), shown))
	for i := range names {
		names[i] = ids[i].String()
	}
	if len(ids) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(ids)-shown)
	}
	return strings.Join(names, ", ")
}

// Storable fails if JSON could not give the ID back unchanged.
func (id ID) Storable() error {
	if id.Kind == Bytes || !utf8.ValidString(id.Text) || id.Kind == Real && math.IsInf(id.Float(), 0) {
		return fmt.Errorf("%s is neither a number nor UTF-8 text; select hex() of it, or import the file with its right encoding", ID{Kind: Bytes, Text: id.Key()})
	}
	return nil
}
