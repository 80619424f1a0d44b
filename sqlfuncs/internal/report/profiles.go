package report

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

const (
	mostProfiles = 8
	// mostClasses is the number of profiles past which the commonest hold too few people to be worth a table.
	mostClasses = 1 << 12
)

// profileClass is the profiles that every item treats alike, so that no answers can tell them apart.
type profileClass struct {
	// all has a bit for each skill that all of them have, and some for each that any has.
	all, some uint32
	persons   float64
}

// addProfiles lists the commonest profiles by their expected share of the people.
// Those shares add up to each skill's prevalence, which counts of best guesses do not.
func (s *skills) addProfiles(p *testPage) error {
	if len(s.matched.Blocks) != 1 || s.matched.Blocks[0].Space.Points() > mostClasses {
		return nil
	}
	block := s.matched.Blocks[0]
	counts, _, err := block.Layout.Expect(s.job, block.LogP)
	if err != nil {
		return err
	}
	dimensions, mastered := block.Space.Coordinates()
	classes := classify(block, mastered, block.Layout.Groups(counts))
	slices.SortStableFunc(classes, func(a, b *profileClass) int { return compareFigures(b.persons, a.persons) })

	var list ranking
	rest := 1.0
	for _, class := range head(classes, mostProfiles) {
		share := class.persons / s.respondents
		list.Rows = append(list.Rows,
			ranked{Name: s.wordClass(class, dimensions), Figure: words.Percent(share), Bar: share})
		rest -= share
	}
	if len(classes) > mostProfiles {
		list.Rows = append(list.Rows, ranked{Name: s.Say("profiles.other"), Figure: words.Percent(rest), Bar: rest})
	}
	p.begin("profiles", p.Say("profiles.note"))
	p.add("rankings", []ranking{list})
	return nil
}

// classify joins the profiles that have the same probabilities on every item that was answered.
func classify(block *model.Block, mastered, persons model.Table) (classes []*profileClass) {
	bySignature := map[uint64]*profileClass{}
	for point := range mastered.Points {
		signature := fnv.New64a()
		for item, tally := range block.Tallies {
			rows := block.Layout.Item(block.LogP, item)
			for score := 0; tally.N > 0 && score < rows.Len(); score++ {
				signature.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(rows.Row(score)[point])))
			}
		}
		profile := uint32(0)
		for skill := range mastered.Len() {
			profile |= uint32(mastered.Row(skill)[point]) << skill
		}
		class := bySignature[signature.Sum64()]
		if class == nil {
			class = &profileClass{all: profile}
			bySignature[signature.Sum64()] = class
			classes = append(classes, class)
		}
		class.all &= profile
		class.some |= profile
		for group := range persons.Len() {
			class.persons += persons.Row(group)[point]
		}
	}
	return classes
}

func (s *skills) wordClass(class *profileClass, dimensions []int) string {
	var sure, open, absent []string
	for bit, dimension := range dimensions {
		switch {
		case class.all>>bit&1 == 1:
			sure = append(sure, s.dimensionNames[dimension])
		case class.some>>bit&1 == 1:
			open = append(open, s.dimensionNames[dimension])
		default:
			absent = append(absent, s.dimensionNames[dimension])
		}
	}
	text := s.List(sure, len(sure))
	switch {
	case len(sure) == len(dimensions):
		text = s.Say("profiles.every")
	case sure == nil && open == nil:
		text = s.Say("profiles.none")
	case sure == nil:
		text = s.Say("profiles.lacks", s.List(absent, len(absent)))
	}
	if open != nil {
		return s.Say("profiles.open", text, s.List(open, len(open)))
	}
	return text
}
