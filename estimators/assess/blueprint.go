package assess

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Blueprint says what share of a test each area of content should have.
// The nil Blueprint has all items in a single area.
type Blueprint struct {
	Areas []response.ID
	// shares sum to 1.
	shares []float64
	// area is the index of each item's area, or −1 for an item that is never offered.
	area []int
}

// BlueprintRow puts an item in an area. Share is the area's, in any unit, and is NaN if this row does not give it.
type BlueprintRow struct {
	Item, Area response.ID
	Share      float64
}

// NewBlueprint checks a blueprint against a model's items.
func NewBlueprint(catalog *model.Catalog, rows []BlueprintRow) (*Blueprint, error) {
	b := &Blueprint{area: slices.Repeat([]int{-1}, len(catalog.IDs))}
	areas := response.Index{}
	for _, row := range rows {
		area := areas.Find(row.Area)
		if area < 0 {
			area = len(b.Areas)
			areas[row.Area.Key()] = area
			b.Areas = append(b.Areas, row.Area)
			b.shares = append(b.shares, math.NaN())
		}
		if err := b.place(catalog, row, area); err != nil {
			return nil, err
		}
	}
	if area := slices.IndexFunc(b.shares, math.IsNaN); area >= 0 {
		return nil, fmt.Errorf("area %s has no share; give it on the area's rows", b.Areas[area])
	}
	total := floats.Sum(b.shares)
	if total == 0 {
		return nil, errors.New("no area has a share above 0")
	}
	floats.Scale(1/total, b.shares)
	return b, nil
}

func (b *Blueprint) place(catalog *model.Catalog, row BlueprintRow, area int) error {
	item := catalog.Find(row.Item)
	switch known := b.shares[area]; {
	case item < 0:
		return fmt.Errorf("item %s has no parameters in the model; leave it out of the blueprint", row.Item)
	case b.area[item] >= 0 && b.area[item] != area:
		return fmt.Errorf("item %s is in the areas %s and %s; keep one", row.Item, b.Areas[b.area[item]], row.Area)
	case row.Share < 0 || math.IsInf(row.Share, 0):
		return fmt.Errorf("area %s has the share %v; give a number from 0", row.Area, row.Share)
	case math.IsNaN(known):
		b.shares[area] = row.Share
	case !math.IsNaN(row.Share) && row.Share != known:
		return fmt.Errorf("area %s has the shares %v and %v; give the whole area's share on each of its rows",
			row.Area, known, row.Share)
	}
	b.area[item] = area
	return nil
}

// Area returns an item's area, or no ID.
func (b *Blueprint) Area(item int) response.ID {
	if b == nil || b.area[item] < 0 {
		return response.ID{}
	}
	return b.Areas[b.area[item]]
}

func (b *Blueprint) areas() int {
	if b == nil {
		return 1
	}
	return len(b.Areas)
}

func (b *Blueprint) areaOf(item int) int {
	if b == nil {
		return 0
	}
	return b.area[item]
}

// has reports whether an item may be offered.
func (b *Blueprint) has(item int) bool {
	return b == nil || b.area[item] >= 0 && b.shares[b.area[item]] > 0
}

// balance takes each pick from the area that is furthest behind its share (Kingsbury & Zara 1989): the one with
// the largest share·(n + 1) − count, after n items. Between equal areas the better item decides.
func (b *Blueprint) balance(answered []int, shortlists []shortlist, top int) []Choice {
	if b == nil {
		return slices.Clone(shortlists[0].ranked())
	}
	counts := make([]float64, len(b.Areas))
	for _, item := range answered {
		if b.area[item] >= 0 {
			counts[b.area[item]]++
		}
	}
	queues := make([][]Choice, len(b.Areas))
	for area := range queues {
		queues[area] = shortlists[area].ranked()
	}
	var picks []Choice
	for len(picks) < top {
		area := b.furthestBehind(counts, queues)
		if area < 0 {
			break
		}
		pick := queues[area][0]
		passedOver := func(queue []Choice) bool { return len(queue) > 0 && queue[0].merit > pick.merit }
		if slices.ContainsFunc(queues, passedOver) {
			pick.Reason = ForBlueprint
		}
		picks = append(picks, pick)
		queues[area] = queues[area][1:]
		counts[area]++
	}
	return picks
}

// furthestBehind returns −1 if no area has an item left.
func (b *Blueprint) furthestBehind(counts []float64, queues [][]Choice) int {
	const rounding = 1e-9
	length := floats.Sum(counts) + 1
	best := -1
	bestDeficit := math.Inf(-1)
	for area, queue := range queues {
		deficit := b.shares[area]*length - counts[area]
		if len(queue) == 0 || deficit < bestDeficit-rounding {
			continue
		}
		if deficit > bestDeficit+rounding || byMerit(queue[0], queues[best][0]) < 0 {
			best = area
			bestDeficit = deficit
		}
	}
	return best
}
