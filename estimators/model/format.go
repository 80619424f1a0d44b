package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// FamilyOf checks that text is a model in a format that this release reads. It
// reads only as far as the two members that say so, which come first.
func FamilyOf(text []byte) (family Family, err error) {
	decoder, format := json.NewDecoder(bytes.NewReader(text)), 0
	for _, err = decoder.Token(); err == nil && decoder.More() && (format == 0 || family == ""); {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(cmp.Or(map[json.Token]any{"format": &format, "family": &family}[key], any(&json.RawMessage{})))
		}
	}
	switch {
	case format > Format:
		return "", fmt.Errorf("the model has format %d and psyql %s reads up to format %d; upgrade psyql", format, Version, Format)
	case err != nil:
		return "", Damaged(err)
	case format < 1 || family != IRT && family != Diagnosis:
		return "", Damaged(errors.New("it lacks a valid format or family"))
	}
	return family, nil
}

// Damaged words the error for a model's JSON that cannot be used.
func Damaged(cause error) error {
	return fmt.Errorf("the model's JSON is damaged or is not a psyql model (%w); restore it or fit it again", cause)
}
