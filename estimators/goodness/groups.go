package goodness

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/psyql/psyql/estimators/internal/form"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// WithGroups puts after each row of [Items] a row for each group that answered
// the item. An item that is easier in one group and harder in another fits the two
// pooled, so its row for everyone is also flagged by the groups' discrepancies added up.
func WithGroups(job *work.Job, matched *model.Matched, items []Item) ([]Item, error) {
	data := matched.Data
	if len(data.Groups) < 2 {
		return items, nil
	}
	rows := min(float64(data.Cells), float64(len(items))*float64(len(data.Groups)))
	bytes := 2*rows*float64(unsafe.Sizeof(Item{})) + float64(job.Threads)*countBytes(matched)
	if err := job.Hold(bytes, "the fit of each item in each group"); err != nil {
		return nil, err
	}
	groups := form.Everyone(data).ByGroup(data)
	byGroup := make([][]Item, len(groups))
	err := job.Each(len(groups), func(_, g int) { byGroup[g] = groupItems(job, matched, groups[g]) })
	if err != nil {
		return nil, err
	}
	within := make([]discrepancy, len(items))
	all := slices.Concat(append([][]Item{items}, byGroup...)...)
	for _, it := range all[len(items):] {
		within[it.item].add(it.discrepancy)
	}
	for item, d := range within {
		all[item].Flags |= response.Misfit.If(d.misfits())
	}
	slices.SortFunc(all, func(a, b Item) int { return cmp.Or(a.item-b.item, a.group-b.group) })
	return all, nil
}

// groupItems returns the fit of the items that one group answered, in no order.
func groupItems(job *work.Job, matched *model.Matched, persons form.Form) (items []Item) {
	data := matched.Data
	group := data.GroupOf(int(persons[0]))
	designEffect := persons.Variance(data) / persons.Weight(data)
	shared := modelFlags(matched.Model)
	for item, counts := range countPersons(job, matched, persons) {
		it := newItem(matched, item, group)
		it.Group = data.Groups[group]
		it.N = int(math.Round(counts.answers))
		it.Flags = shared | response.FewResponses.If(it.N < response.FewResponsesBelow)
		it.measure(probabilities(matched, item), counts, designEffect)
		items = append(items, it)
	}
	return items
}
