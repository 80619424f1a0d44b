package cdm

import (
	"slices"
	"testing"
)

// With 256 profiles and 600 persons, sampling error is over 5% of most items' variance between profiles.
func TestValidationTellsSkillsFromChance(t *testing.T) {
	vectors := ring(8, 3)
	truth := must(NewModel(itemsOf(vectors, dinaChance(0.2, 0.2)), abilityOf(8, 1, Exact)))
	// Item 0 gains an attribute that it does not need, and item 3 loses one.
	vectors[0] = 1 | 1<<4
	vectors[3] = 1
	wrong := must(NewModel(itemsOf(vectors, dinaChance(0.2, 0.2)), truth.Population))
	var kept, mended int
	forSeeds(t, func(seed uint64) {
		data := simulate(truth, 600, seed)
		m := mustFit(t, data, wrong, FitOptions{SkipErrors: true})
		for i, v := range must(Validate(newJob(), match(m, data), 0.95)) {
			switch {
			case !slices.Equal(v.Suggested, truth.Items[i].Attributes):
			case i == 0 || i == 3:
				mended++
			default:
				kept++
			}
		}
	})
	t.Logf("%d of 600 right Q-vectors are kept, and %d of 40 wrong ones mended", kept, mended)
	// The test of an item's rivals has a level of 5%.
	if kept < 570 || mended < 32 {
		t.Fail()
	}
}
