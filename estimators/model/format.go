package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// FamilyOf checks that text is a model in a format that this release reads.
func FamilyOf(text []byte) (Family, error) {
	format, family, err := readHead(text)
	switch {
	case format > Format:
		return "", fmt.Errorf("the model has format %d and psyql %s reads up to format %d; upgrade psyql",
			format, Version, Format)
	case err != nil:
		return "", Damaged(err)
	case format < 1 || !slices.Contains([]Family{IRT, Diagnosis, Tracing}, family):
		return "", Damaged(errors.New("it lacks a valid format or family"))
	}
	return family, nil
}

// readHead reads only as far as the members format and family, which psyql writes first.
func readHead(text []byte) (format int, family Family, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err = decoder.Token() // the opening brace
	for err == nil && decoder.More() && (format == 0 || family == "") {
		var key json.Token
		key, err = decoder.Token()
		switch {
		case err != nil:
		case key == "format":
			err = decoder.Decode(&format)
		case key == "family":
			err = decoder.Decode(&family)
		default:
			err = decoder.Decode(&json.RawMessage{})
		}
	}
	return format, family, err
}

// Damaged words the error for a model's JSON that cannot be used.
func Damaged(cause error) error {
	return fmt.Errorf("the model's JSON is damaged or is not a psyql model (%w); restore it or fit it again", cause)
}
