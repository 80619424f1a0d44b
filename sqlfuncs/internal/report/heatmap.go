package report

import (
	"slices"

	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
)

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
