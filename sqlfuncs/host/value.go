package host

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/psyql/psyql/estimators/response"
)

// Null is SQL's NULL.
var Null Value

// Int returns an INTEGER.
func Int[T int | int32 | int64](n T) Value { return response.IntegerID(int64(n)) }

// Bool returns 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Count returns an INTEGER, or NULL for nil.
func Count(n *int) Value {
	if n == nil {
		return Null
	}
	return Int(*n)
}

// Real returns a REAL, or NULL for a figure that is undefined or infinite.
func Real[T ~float64](x T) Value {
	if x-x != 0 {
		return Null
	}
	return response.RealID(float64(x))
}

// Text returns a TEXT.
func Text[T ~string](text T) Value { return response.TextID(string(text)) }

// Flags returns the list of flags, or NULL for none.
func Flags(f response.Flags) Value {
	if f == 0 {
		return Null
	}
	return Text(f.String())
}

// JSON returns a value's JSON, with no more escapes than JSON needs.
func JSON(v any) (Value, error) {
	// The encoder would scan a model's own text again, which takes longer than writing it.
	if marshaler, ok := v.(json.Marshaler); ok {
		own, err := marshaler.MarshalJSON()
		return Text(string(own)), err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return Text(strings.TrimSuffix(text.String(), "\n")), err
}

// Array returns a JSON array of names or figures, or NULL for nil.
func Array[T ~string | ~float64](list []T) Value {
	text, err := JSON(list)
	if list == nil || err != nil {
		return Null
	}
	return text
}

// Blank reports whether a value is NULL or text with nothing but spaces.
func Blank(v Value) bool {
	return v.Kind == response.None || v.Kind >= response.Text && strings.TrimSpace(v.Text) == ""
}

// Number reads a finite number, which may be written as text.
func Number(v Value) (x float64, ok bool) {
	switch v.Kind {
	case response.Integer, response.Real:
		x = v.Float()
	case response.Text:
		text := strings.TrimSpace(v.Text)
		for _, c := range []byte(text) {
			// ParseFloat also takes words and hexadecimals.
			if (c < '0' || c > '9') && strings.IndexByte("+-.eE", c) < 0 {
				return 0, false
			}
		}
		var err error
		x, err = strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, false
		}
	default:
		return 0, false
	}
	return x, !math.IsInf(x, 0)
}
