package response

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Flags is a set of warnings about one row of a result.
type Flags uint64

// The flags, in the order in which they are listed.
const (
	NotConverged Flags = 1 << iota
	Constant
	FewResponses
	NoResponses
	Prior
	NegativeSlope
	Boundary
	NotMonotone
	NotIdentified
	NotConnected
	UnknownItems
	Unbounded
	Drift
	Misfit
	TooEasy
	TooHard
	LowDiscrimination
	CheckKey
	Tie
	Incomplete
	FewItems
	Unmatched
	NoSignal
	Flat
	NoEvidence
	Retired
	NotDistinct
	Approximate
	Dependent
	InSample
	TooLarge
)

// FlagNames lists the flags' names, by bit.
var FlagNames = []string{
	"not_converged", "constant", "few_responses", "no_responses", "prior", "negative_slope", "boundary",
	"not_monotone", "not_identified", "not_connected", "unknown_items", "unbounded", "drift", "misfit",
	"too_easy", "too_hard", "low_discrimination", "check_key", "tie", "incomplete", "few_items", "unmatched",
	"no_signal", "flat", "no_evidence", "retired", "not_distinct", "approximate", "dependent",
	"in_sample", "too_large",
}

// FewResponsesBelow is the number of answers under which an item is flagged.
const FewResponsesBelow = 30

// Flags returns the warnings that follow from an item's counts alone.
func (t Tally) Flags() Flags {
	return NoResponses.If(t.N == 0) | FewResponses.If(0 < t.N && t.N < FewResponsesBelow) | Constant.If(t.Constant())
}

// If returns f where the condition holds, and no flag otherwise.
func (f Flags) If(condition bool) Flags {
	if condition {
		return f
	}
	return 0
}

// Has reports whether any of the given flags is set.
func (f Flags) Has(some Flags) bool { return f&some != 0 }

// String lists the flags with commas.
func (f Flags) String() string {
	var names []string
	for bit, name := range FlagNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// ParseFlags reads what [Flags.String] writes.
func ParseFlags(list string) (f Flags, err error) {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		bit := slices.Index(FlagNames, name)
		if bit < 0 {
			err = fmt.Errorf("unknown flag %q", name)
			continue
		}
		f |= 1 << bit
	}
	return f, err
}

// MarshalJSON writes the list, or null for no flag.
func (f Flags) MarshalJSON() ([]byte, error) {
	if f == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(f.String())
}

// UnmarshalJSON reads what [Flags.MarshalJSON] writes.
func (f *Flags) UnmarshalJSON(text []byte) (err error) {
	var list string
	if err = json.Unmarshal(text, &list); err == nil {
		*f, err = ParseFlags(list)
	}
	return err
}
