package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// skills is the part of a report on a diagnosis model.
type skills struct {
	List listing[skill]
	// Whole is the accuracy of the whole profile, and MeanAccuracy that of one skill.
	Whole        cdm.Accuracy
	MeanAccuracy float64
	Unidentified bool // some skill is
	Profiles     []profile
	// Matrix is the Q-matrix in pieces that can stand side by side, or nil if there are too many skills for a column each.
	Matrix [][]matrixRow

	model *cdm.Model
}

type skill struct {
	Name string
	cdm.Accuracy
	Items        int
	Unidentified bool
}

type profile struct {
	Skills listing[string]
	All    bool
	Share  float64
}

type matrixRow struct {
	Name  string
	Needs []bool
}

const mostSkills, mostColumns, mostProfiles, mostInProfile = 300, 20, 8, 12

func newSkills(job *work.Job, matched *model.Matched) (*skills, error) {
	s := &skills{model: matched.Model.(*cdm.Model)}
	accuracies, err := cdm.Accuracies(job, matched)
	if err != nil {
		return nil, err
	}
	items := map[string]int{}
	for _, bank := range matched.Bank {
		if bank >= 0 {
			for _, attribute := range s.model.Items[bank].Attributes {
				items[attribute]++
			}
		}
	}
	all := make([]skill, len(s.model.Population.Attributes))
	for i, a := range s.model.Population.Attributes {
		all[i] = skill{chart.Shorten(a.Name, longestName), accuracies[i], items[a.Name], a.Flags.Has(response.NotIdentified)}
		s.Unidentified = s.Unidentified || all[i].Unidentified
		s.MeanAccuracy += accuracies[i].Accuracy / float64(len(all))
	}
	s.List, s.Whole = list(all, mostSkills), accuracies[len(all)]
	return s, s.countProfiles(job, matched)
}

// countProfiles finds the profiles into which most persons are classified.
func (s *skills) countProfiles(job *work.Job, matched *model.Matched) error {
	classes, err := cdm.Classify(job, matched)
	if err != nil {
		return err
	}
	weights, example, total := map[string]float64{}, map[string]int{}, 0.0
	for person, class := range classes {
		if w, key := matched.Data.Weight(person), fmt.Sprint(class.Profiles); matched.N[person] > 0 && w > 0 {
			weights[key], example[key], total = weights[key]+w, person, total+w
		}
	}
	keys := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(a, b)) })
	for _, key := range head(keys, mostProfiles) {
		names := s.model.Names(classes[example[key]])
		for i := range names {
			names[i] = chart.Shorten(names[i], longestName)
		}
		s.Profiles = append(s.Profiles, profile{list(names, mostInProfile), len(names) == len(s.model.Population.Attributes), weights[key] / total})
	}
	return nil
}

func (s *skills) describe(it *item) {
	p := &s.model.Items[it.bank]
	it.Guess, it.Slip = p.Chance(0), 1-p.Chance(1<<len(p.Attributes)-1)
	it.Skills = chart.Shorten(strings.Join(p.Attributes, ", "), 2*longestName)
	it.flags |= response.NotMonotone.If(clearlyDisordered(p))
}

func (s *skills) summarise(items []*item) {
	attributes := s.model.Population.Attributes
	if len(attributes) > mostColumns {
		return
	}
	var rows []matrixRow
	for _, it := range slices.SortedFunc(slices.Values(head(items, mostRows)), func(a, b *item) int { return a.bank - b.bank }) {
		if it.bank < 0 {
			continue
		}
		row := matrixRow{it.Name, make([]bool, len(attributes))}
		for k, attribute := range attributes {
			row.Needs[k] = slices.Contains(s.model.Items[it.bank].Attributes, attribute.Name)
		}
		rows = append(rows, row)
	}
	const fewColumns, longestPiece = 4, 50
	size := len(rows)
	if len(attributes) <= fewColumns && size > 10 {
		size = (size + 1) / 2
	}
	s.Matrix = slices.Collect(slices.Chunk(rows, max(1, min(size, longestPiece))))
}

// Verdict words the accuracy of the classifications.
func (s *skills) Verdict() string {
	switch accuracy := s.MeanAccuracy + 0.005; {
	case accuracy >= 0.9:
		return "The test tells well who has each skill."
	case accuracy >= 0.8:
		return "The test tells fairly well who has each skill: enough to guide teaching, but not for an important decision about one person."
	}
	return "The test is only a rough guide to who has each skill. More items on each would help."
}
