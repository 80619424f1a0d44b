package irt

import (
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// priorBelow is the number of answers under which prior=auto gives an item the
// weak prior, and the number of persons under which it gives a group one.
const priorBelow = 100

// newFit decides what is estimated and returns the starting values.
func newFit(job *work.Job, data *response.Data, options FitOptions) (f *fit, x []float64, err error) {
	f = &fit{job: job, form: normal{}, unit: 1, climbers: work.NewPerWorker(job, func() *climber { return &climber{} })}
	if f.FitOptions, err = options.withDefaults(); err != nil {
		return nil, nil, err
	}
	if f.reference, err = referenceGroup(data, f.Reference); err != nil {
		return nil, nil, err
	}
	anchors, err := locate(f.Anchor, data, "anchor=")
	if err != nil {
		return nil, nil, err
	}
	starts, err := locate(f.Start, data, "start=")
	if err != nil {
		return nil, nil, err
	}
	if err := f.checkScores(data, anchors); err != nil {
		return nil, nil, err
	}
	commonSlope := f.adoptScale(anchors)
	categories := make([]int, len(data.Items))
	for item, tally := range data.Tallies {
		u, c := f.newUnknown(tally, anchors[item], starts[item], commonSlope)
		u.span = engine.Span{From: len(x), To: len(x) + len(c.parameters)}
		f.items, x, categories[item] = append(f.items, u), append(x, c.parameters...), u.steps+1
	}
	x = append(x, slices.Repeat([]float64{0, 1}, data.GroupCount())...)
	f.layout, err = engine.NewLayout(job, data, categories, model.UsualPoints)
	if err != nil {
		return nil, nil, err
	}
	f.groupPriors = make([]groupPrior, data.GroupCount())
	f.restrainGroups(x, groupSizes(data))
	return f, x, nil
}

// locate returns the model's item for each item of the data, or nil.
func locate(m *Model, data *response.Data, option string) ([]*Item, error) {
	items := make([]*Item, len(data.Items))
	if m == nil {
		return items, nil
	}
	found, err := m.catalog.Locate(data.Items, "the source")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	for item, i := range found {
		if i >= 0 {
			items[item] = &m.Items[i]
		}
	}
	return items, nil
}

func referenceGroup(data *response.Data, id response.ID) (int, error) {
	sizes := groupSizes(data)
	if empty := slices.Index(sizes, 0); empty >= 0 {
		return 0, fmt.Errorf("group %s has no responses; leave its persons out of the source", data.Groups[empty])
	}
	if id.Kind != response.None {
		if g := response.NewIndex(data.Groups).FindTyped(id.Key()); g >= 0 {
			return g, nil
		}
		return 0, fmt.Errorf("reference=%s is not among the groups, which are %s", id.Key(), response.Sample(data.Groups))
	}
	largest := 0
	for g, n := range sizes {
		// Ties go by name, so that the order of the rows does not choose the scale.
		if n > sizes[largest] || g > 0 && n == sizes[largest] && data.Groups[g].Key() < data.Groups[largest].Key() {
			largest = g
		}
	}
	return largest, nil
}

func groupSizes(data *response.Data) []float64 {
	sizes := make([]float64, data.GroupCount())
	for person, answers := range data.Answers {
		if len(answers) > 0 {
			sizes[data.GroupOf(person)] += data.Weight(person)
		}
	}
	return sizes
}

func (f *fit) checkScores(data *response.Data, anchors []*Item) error {
	if f.Models.Polytomous != "" {
		// An anchor's categories are known, so a gap in its scores does no harm.
		return data.CheckGaps(func(item int) bool { return anchors[item] == nil })
	}
	room := func(item int) int {
		if anchors[item] != nil {
			return response.MaxCategories
		}
		return 2
	}
	return data.CheckRange(room, "model "+string(f.Models.Binary), "for partial credit choose model=gpcm, pcm or grm")
}

// adoptScale takes the anchors' population as the unit of the fit, and returns
// the slope of the items that have none of their own.
func (f *fit) adoptScale(anchors []*Item) (commonSlope float64) {
	if f.anchored = f.Anchor != nil; !f.anchored {
		return f.Scale
	}
	var curves []curve
	for _, anchor := range anchors {
		if anchor != nil {
			curves = append(curves, anchor.curve(0, 1))
		}
	}
	if f.origin, f.unit = metric(f.Anchor.Population.Distribution, curves); f.Models.Binary == OnePL {
		for _, c := range curves {
			commonSlope += c.slope() * f.unit / float64(len(curves))
		}
		return commonSlope
	}
	return f.Scale * f.unit
}
