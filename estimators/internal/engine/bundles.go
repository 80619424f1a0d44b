package engine

import (
	"github.com/psyql/psyql/estimators/response"
)

// A bundle is a few items that mostly the same persons took. One table row
// stands for each pattern of scores on them, which shortens every person's list.
type bundle struct {
	items []int
	slot  uint32 // the first of its slots: one for each possible pattern
}

type bundlePlan struct {
	bundles   []bundle
	slots     uint32
	entries   float64 // about how many rows all persons' lists will hold
	unfolding float64 // about how many additions turn bundles' counts into items'
}

const (
	personsPerPattern = 30      // a pattern's row pays when this many persons share it
	mostPatterns      = 256     // per bundle, where nobody skips an item
	mostSlots         = 1 << 14 // per bundle, counting patterns with skips
	cacheBytes        = 900_000 // a table this small stays in a core's own cache
	mostBundledPoints = 1 << 15 // beyond this, the bundles' rows would only fill memory
	leastShare        = 0.3     // of all persons, for items that have no takers in common
	leastPatterns     = 16      // per bundle, however many points there are
	itemsPerBundle    = 6       // about; it divides the cache among the bundles
	// Being skipped counts as one more score of an item once 1 in this many persons skip it.
	commonSkip = 8
)

// planBundles bundles items with the same takers, and then the other common items with each other.
func planBundles(data *response.Data, categories []int, points int) *bundlePlan {
	persons := float64(len(data.Answers))
	plan := &bundlePlan{entries: float64(data.Cells) + persons}
	if persons < 4*personsPerPattern || data.Repeats || points > mostBundledPoints {
		return plan
	}
	// The tallies may count persons several times; takers are rows.
	perCount := float64(data.Cells) / float64(max(1, data.Responses()))
	takers := func(item int) float64 { return min(persons, perCount*float64(data.Tallies[item].N)) }

	var loose []int
	// The patterns that each bundle can have before the rows of all, in float32, outgrow the cache.
	fitsCache := itemsPerBundle * cacheBytes / float64(4*points*len(categories))
	// Small bundles cost more in additions than a table of twice that size does in cache misses.
	fitsCache = max(leastPatterns, fitsCache, min(2*leastPatterns, 2*fitsCache))
	for _, set := range itemsByTakers(data) {
		if n := takers(set[0]); len(set) > 1 {
			plan.cut(set, categories, n, min(mostPatterns, fitsCache, n/personsPerPattern), takers)
		} else if n >= leastShare*persons {
			loose = append(loose, set[0])
		}
	}
	plan.cut(loose, categories, persons, min(2*mostPatterns, fitsCache, persons/personsPerPattern), takers)
	return plan
}

// cut divides items, which n persons met, into bundles of at most limit common patterns.
func (p *bundlePlan) cut(items, categories []int, n, limit float64, takers func(item int) float64) {
	for len(items) > 0 {
		size := 0
		patterns := 1.0
		slots := 1
		answers := 0.0
		for _, item := range items {
			kinds := float64(categories[item]) + min(1, commonSkip*max(0, 1-takers(item)/n))
			if size > 0 && (patterns*kinds > limit || slots*(categories[item]+1) > mostSlots) {
				break
			}
			size++
			patterns *= kinds
			slots *= categories[item] + 1
			answers += takers(item)
		}
		if size > 1 && answers > n {
			p.bundles = append(p.bundles, bundle{items[:size], p.slots})
			p.slots += uint32(slots)
			p.entries -= answers - n
			p.unfolding += patterns * float64(size) / 2
		}
		items = items[size:]
	}
}

// itemsByTakers groups the items that exactly the same persons answered, going
// by a sum of hashes. A collision costs speed, not accuracy.
func itemsByTakers(data *response.Data) (sets [][]int) {
	signatures := make([]uint64, len(data.Items))
	// Spread over the data, these many persons tell booklets apart.
	const sample = 4000
	for person := 0; person < len(data.Answers); person += 1 + len(data.Answers)/sample {
		// The multipliers are those of the SplitMix64 generator.
		hash := uint64(person+1) * 0x9e3779b97f4a7c15
		for _, cell := range data.Answers[person] {
			signatures[cell.Item()] += (hash ^ hash>>29) * 0xbf58476d1ce4e5b9
		}
	}
	index := map[uint64]int{}
	for item, signature := range signatures {
		if _, seen := index[signature]; !seen {
			index[signature] = len(sets)
			sets = append(sets, nil)
		}
		sets[index[signature]] = append(sets[index[signature]], item)
	}
	return sets
}
