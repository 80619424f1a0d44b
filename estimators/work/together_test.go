package work

import (
	"errors"
	"testing"
)

func TestTogetherRunsAllAndReturnsTheFirstError(t *testing.T) {
	first := errors.New("first")
	ran := false
	err := New(t.Context()).Together(
		func() error { return first },
		func() error { return errors.New("second") },
		func() error {
			ran = true
			return nil
		},
	)
	if !errors.Is(err, first) || !ran {
		t.Errorf("got %v, and the last task ran: %v", err, ran)
	}
}
