package irt

import "github.com/psyql/psyql/estimators/response"

// designFlags marks the items that no person links to the anchors or to the
// largest set, and sets with more parameters than their answers have free patterns.
func (f *fit) designFlags() []response.Flags {
	type set struct {
		answers, parameters int
		patterns            float64
		anchored            bool
	}
	data := f.layout.Data
	links, sets, largest := data.Links(), make([]set, len(f.items)), 0
	for item, tally := range data.Tallies {
		s := &sets[links.Root(item)]
		s.answers, s.parameters = s.answers+tally.N, s.parameters+f.items[item].free()
		s.patterns, s.anchored = max(s.patterns, 1)*float64(f.items[item].steps+1), s.anchored || f.anchor(item) != nil
		if s.answers > sets[largest].answers {
			largest = links.Root(item)
		}
	}
	sets[largest].parameters += 2 - f.firstFreeMoment(f.reference)
	flags := make([]response.Flags, len(f.items))
	for item, tally := range data.Tallies {
		if root := links.Root(item); tally.N > 0 {
			s := sets[root]
			flags[item] = response.NotConnected.If(!s.anchored && (f.anchored || root != largest)) | response.NotIdentified.If(float64(s.parameters) >= s.patterns)
		}
	}
	return flags
}
