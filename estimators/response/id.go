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

// NumberID returns an Integer if the number is whole, and otherwise a Real.
func NumberID(x float64) ID {
	if n, whole := RealID(x).Whole(); whole {
		return IntegerID(n)
	}
	return RealID(x)
}

// TextID returns the ID of a name.
func TextID(name string) ID { return ID{Kind: Text, Text: name} }

// Float returns the value of an Integer or a Real.
func (id ID) Float() float64 {
	if id.Kind == Real {
		return math.Float64frombits(uint64(id.Bits))
	}
	return float64(id.Bits)
}

// Whole returns the integer whose key the ID has, if there is one.
func (id ID) Whole() (n int64, ok bool) {
	switch id.Kind {
	case Integer:
		return id.Bits, true
	case Real:
		x := id.Float()
		return int64(x), x == math.Trunc(x) && -1<<63 <= x && x < 1<<63
	}
	digits := strings.TrimPrefix(id.Text, "-")
	if len(digits) == 0 || len(digits) > 19 || digits[0] == '0' && len(id.Text) > 1 {
		return 0, false
	}
	for _, c := range []byte(digits) {
		if c < '0' || c > '9' {
			return 0, false
		}
	}
	n, err := strconv.ParseInt(id.Text, 10, 64)
	return n, err == nil
}

// Key is equal for IDs that name the same thing: 7, 7.0 and '7', but not '007'.
func (id ID) Key() string {
	if id.Kind != Integer && id.Kind != Real {
		return id.Text
	}
	if n, ok := id.Whole(); ok {
		return strconv.FormatInt(n, 10)
	}
	if x := id.Float(); math.Abs(x) < 1<<53 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(id.Float(), 'e', -1, 64)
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

// Storable fails if JSON could not give the ID back unchanged.
func (id ID) Storable() error {
	if id.Kind == Bytes || !utf8.ValidString(id.Text) || id.Kind == Real && math.IsInf(id.Float(), 0) {
		return fmt.Errorf("%s is neither a number nor UTF-8 text; select hex() of it, "+
			"or import the file with its right encoding", ID{Kind: Bytes, Text: id.Key()})
	}
	return nil
}
