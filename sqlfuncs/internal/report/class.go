package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// These limits keep the page short enough to read. Those who need most help come first.
const (
	mostGroups       = 12
	mostInGroup      = 40
	mostPupils       = 1500
	mostGapsNamed    = 4
	mostLevelColumns = 6
	mostHeatColumns  = 42
	mostHeatMarks    = 30_000
)

// classPage is the page that tells a teacher who needs help with what.
type classPage struct {
	*page
	*results
	// pupils has the lowest first, and gaps the weakest topic first.
	pupils []*person
	gaps   []*gap
	// unusual holds the pupils whose answers deserve a look.
	unusual []unusualPupil
}

// gap is how a class does on one topic.
type gap struct {
	topic  int
	tested int
	// mean is the mean standing of those tested.
	mean    float64
	lacking []*person
	unsure  int
}

func (w *writer) writeClass() (string, error) {
	r, err := w.newResults(Class)
	if err != nil {
		return "", err
	}
	p := &classPage{page: w.newPage(len(r.persons), len(w.data.Items)), results: r}
	p.pupils = slices.SortedStableFunc(slices.Values(r.persons), func(a, b *person) int {
		return compareFigures(p.overall(a), p.overall(b))
	})
	p.Cautions = append(p.Cautions, r.cautions...)
	p.findGaps()
	p.unusual, err = w.findUnusual(r)
	if err != nil {
		return "", err
	}
	p.summarise()
	p.addGroups()
	p.addPupils()
	p.addHeatMap()
	p.addGrowth()
	p.addUnusual()
	return p.finish(p.Say("class.footer"))
}

// overall is the figure by which pupils are put in order. Those with no answers come last.
func (p *classPage) overall(pupil *person) (sum float64) {
	switch {
	case pupil.answers == 0:
		return math.Inf(1)
	case pupil.levels == nil:
		return pupil.expectedMastery()
	}
	for i, level := range pupil.levels {
		axis := p.scales[i].axis
		sum += (level.value - axis.Low) / (axis.High - axis.Low)
	}
	return sum
}

func (p *classPage) findGaps() {
	byTopic := make([]*gap, len(p.topics))
	for _, pupil := range p.persons {
		for _, s := range pupil.standings {
			if byTopic[s.topic] == nil {
				byTopic[s.topic] = &gap{topic: s.topic}
			}
			g := byTopic[s.topic]
			g.tested++
			g.mean += (s.p - g.mean) / float64(g.tested)
			switch s.status() {
			case lacking:
				g.lacking = append(g.lacking, pupil)
			case unsure:
				g.unsure++
			}
		}
	}
	p.gaps = those(byTopic, func(g *gap) bool { return g != nil })
	// A topic that few pupils have met goes after those that the class has worked on.
	const leastShareTested = 0.1
	rare := func(g *gap) int {
		if float64(g.tested) < leastShareTested*float64(len(p.persons)) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(p.gaps, func(a, b *gap) int {
		return cmp.Or(rare(a)-rare(b), compareFigures(a.mean, b.mean))
	})
}

// about returns a phrase in the form that suits the kind of topic.
func (p *classPage) about(prefix string, arguments ...any) string {
	return p.Say(prefix+string(p.kind), arguments...)
}

func (p *classPage) summarise() {
	var share float64
	scored := those(p.persons, func(pupil *person) bool { return !math.IsNaN(p.shareOfPoints(pupil.index)) })
	for _, pupil := range scored {
		share += p.shareOfPoints(pupil.index)
	}
	p.Tiles = []tile{
		{p.Say("section.pupils"), words.Count(len(p.persons)), p.Say("count.answers", p.data.Cells)},
		{p.Say("tile.class_average"), words.Percent(share / float64(len(scored))), p.Say("tile.class_average.note")},
	}
	if p.noSignal() {
		return
	}
	needy := those(p.persons, func(pupil *person) bool { return len(pupil.having(lacking)) > 0 })
	if p.kind == itemTopics {
		// Nearly everyone misses some item.
		needy = those(p.persons, func(pupil *person) bool {
			return pupil.levels != nil && pupil.levels[0].high < p.scales[0].mean
		})
	}
	p.Tiles = append(p.Tiles,
		tile{p.Say("tile.need_help"), words.Count(len(needy)), p.about("tile.need_help.")},
		tile{p.Say("tile.unusual"), words.Count(len(p.unusual)), p.Say("tile.unusual.note")},
	)
	weakest := each(those(p.gaps, func(g *gap) bool { return g.lacking != nil }), func(g *gap) string {
		return p.topics[g.topic]
	})
	if len(weakest) > 0 {
		p.Verdict = p.about("class.weakest.", p.List(head(weakest, 3), 3))
	}
}

// addGroups lists, for each of the weakest topics, the pupils who could be taught it together.
func (p *classPage) addGroups() {
	var groups []entry
	open := those(p.gaps, func(g *gap) bool { return g.lacking != nil })
	for _, g := range head(open, mostGroups) {
		names := p.List(each(g.lacking, func(pupil *person) string { return pupil.name }), mostInGroup)
		group := entry{Name: p.topics[g.topic]}
		group.Findings = []finding{{Label: p.Say("groups.size", len(g.lacking), g.tested), Sentence: names}}
		if g.unsure > 0 && p.kind == skillTopics {
			group.Findings = append(group.Findings, finding{Sentence: p.Say("groups.unsure", g.unsure)})
		}
		groups = append(groups, group)
	}
	p.begin("groups", p.about("groups.note."))
	if groups == nil {
		p.add("paragraph", p.Say("groups.none"))
		return
	}
	p.add("entries", groups)
	if len(open) > mostGroups {
		p.add("note", p.Say("groups.more", mostGroups, len(open)))
	}
}
