package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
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

func (p *classPage) addPupils() {
	columns := []table.Column[*person]{
		table.Prose(p.Say("column.pupil"), func(pupil *person) table.Cell {
			return table.Cell{Text: pupil.name, Key: float64(pupil.place)}
		}),
		table.Figures(p.Say("column.answers"), func(pupil *person) table.Cell { return table.Count(pupil.answers) }),
		table.Figures(p.Say("column.points"), func(pupil *person) table.Cell {
			return table.Percent(p.shareOfPoints(pupil.index))
		}),
	}
	notes := []string{p.Say("table.sorting")}
	for i, s := range head(p.scales, mostLevelColumns) {
		title := cmp.Or(s.name, p.Say("column.level"))
		columns = append(columns, table.Figures(title, func(pupil *person) table.Cell { return p.levelCell(pupil, i) }))
	}
	if p.scales != nil {
		notes = append(notes, p.scaleNote())
	}
	if p.kind == skillTopics {
		columns = append(columns, table.Figures(p.Say("column.mastered"), p.masteredCell))
		notes = append(notes, p.Say("pupils.mastered"))
	}
	columns = append(columns,
		table.Figures(p.Say("column.change"), changeCell),
		table.Prose(p.about("column.gaps."), func(pupil *person) table.Cell {
			gaps := p.topicNames(pupil.having(lacking))
			return table.Cell{Text: p.List(gaps, mostGapsNamed), Key: float64(len(gaps))}
		}),
		table.Prose(p.Say("column.flags"), p.flagCell),
	)
	if len(p.pupils) > mostPupils {
		notes = append(notes, p.Say("pupils.more", mostPupils, len(p.pupils)))
	}
	p.begin("pupils", p.Sentences(notes...))
	p.add("table", table.New("pupils", head(p.pupils, mostPupils), columns...))
}

func (p *classPage) scaleNote() string {
	s := p.scales[0]
	if s.chance {
		return p.Say("pupils.chance")
	}
	return p.Say("pupils.ability", s.write(s.mean), s.write(s.sd))
}

func (p *classPage) levelCell(pupil *person, i int) table.Cell {
	if pupil.levels == nil {
		return table.Text("")
	}
	s := p.scales[i]
	level := pupil.levels[i]
	cell := table.Cell{Text: s.write(level.value) + " ±" + s.write((level.high-level.low)/2), Key: level.value}
	if s.chance {
		cell.Text = fmt.Sprintf("%s (%s–%s)", s.write(level.value), s.write(level.low), s.write(level.high))
	}
	// Several pictures side by side would not fit a sheet of paper.
	if len(p.scales) == 1 {
		cell.Range = new(s.picture(level))
	}
	return cell
}

func (p *classPage) masteredCell(pupil *person) table.Cell {
	tested := len(pupil.standings)
	if tested == 0 {
		return table.Text("")
	}
	least := len(pupil.having(mastered))
	most := tested - len(pupil.having(lacking))
	cell := table.Cell{Text: p.Say("pupils.between", least, most, tested), Key: pupil.expectedMastery()}
	if least == most {
		cell.Text = p.Say("pupils.exactly", least, tested)
	}
	if p.scales == nil {
		cell.Range = new(pupil.masteryRange())
	}
	return cell
}

func (p *classPage) flagCell(pupil *person) table.Cell {
	switch {
	case slices.ContainsFunc(p.unusual, func(u unusualPupil) bool { return u.person == pupil }):
		return table.Cell{Key: 0, Tags: []table.Tag{{Style: string(warning), Label: p.Say("flag.unusual")}}}
	case pupil.answers == 0:
		return table.Cell{Key: 1, Tags: []table.Tag{{Style: string(remark), Label: p.Say("flag.no_answers")}}}
	case pupil.answers < fewAnswers:
		return table.Cell{Key: 2, Tags: []table.Tag{{Style: string(remark), Label: p.Say("flag.few_answers")}}}
	}
	return table.Text("")
}

// legendEntry explains one mark of the heat map.
type legendEntry struct {
	table.Mark
	Meaning string
}

func (p *classPage) mark(s standing) table.Mark {
	// From this probability a call gets the deeper shade.
	const verySure = 0.95
	switch {
	case s.p <= 1-verySure:
		return table.Mark{Symbol: "×", Style: "h0"}
	case s.status() == lacking:
		return table.Mark{Symbol: "×", Style: "h1"}
	case s.p >= verySure:
		return table.Mark{Symbol: "✓", Style: "h4"}
	case s.status() == mastered:
		return table.Mark{Symbol: "✓", Style: "h3"}
	case p.kind == itemTopics:
		return table.Mark{Symbol: "½", Style: "h2"}
	}
	return table.Mark{Symbol: "?", Style: "h2"}
}

func (p *classPage) addHeatMap() {
	gaps := head(p.gaps, mostHeatColumns)
	if len(gaps) == 0 {
		return
	}
	pupils := head(p.pupils, min(mostPupils, mostHeatMarks/len(gaps)))
	notes := []string{p.Say("heat.note")}
	if len(gaps) < len(p.gaps) || len(pupils) < len(p.pupils) {
		notes = append(notes, p.Say("heat.more", len(gaps), len(p.gaps), len(pupils), len(p.pupils)))
	}
	p.begin("heat", p.Sentences(notes...))
	p.add("legend", []legendEntry{
		{p.mark(standing{p: 0}), p.about("heat.lacking.")},
		{p.mark(standing{p: 0.5}), p.about("heat.unsure.")},
		{p.mark(standing{p: 1}), p.about("heat.mastered.")},
		{table.Mark{Symbol: "\u00a0"}, p.Say("heat.untested")},
	})
	names := each(pupils, func(pupil *person) string { return pupil.name })
	topics := each(gaps, func(g *gap) string { return p.topics[g.topic] })
	p.add("grids", table.Grids(p.Say("column.pupil"), names, topics, func(row, column int) table.Mark {
		standings := pupils[row].standings
		at, tested := slices.BinarySearchFunc(standings, gaps[column].topic, func(s standing, topic int) int {
			return s.topic - topic
		})
		if !tested {
			return table.Mark{}
		}
		return p.mark(standings[at])
	}))
}
