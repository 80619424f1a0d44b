package trial

import (
	"testing"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/work"
)

// A corner of the study: a small class, more classes than persons, thin items, and belief propagation.
func TestFitsAreAsSureAsTheyClaim(t *testing.T) {
	for _, d := range []Design{
		{Persons: 30, Attributes: 3, Kind: cdm.DINA},
		{Persons: 100, Attributes: 4, Kind: cdm.GDINA},
		{Persons: 100, Attributes: 3, AnswersPerItem: 10, Kind: cdm.DINA},
		{Persons: 40, Attributes: 13, Kind: cdm.DINA},
	} {
		var score Score
		for seed := range uint64(21) {
			if err := d.Run(work.New(t.Context()), seed, &score); err != nil {
				t.Fatal(err)
			}
		}
		if faults := score.Faults(); faults != nil {
			t.Errorf("%+v breaks %v: %+v", d, faults, score)
		}
	}
}
