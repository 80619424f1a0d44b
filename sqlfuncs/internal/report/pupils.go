package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
)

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
	case p.matched.Flags[pupil.index].Has(response.NotConnected):
		return table.Cell{Key: 0, Tags: []table.Tag{{Style: string(warning), Label: p.Say("flag.not_linked")}}}
	case pupil.answers == 0:
		return table.Cell{Key: 1, Tags: []table.Tag{{Style: string(remark), Label: p.Say("flag.no_answers")}}}
	case pupil.answers < fewAnswers:
		return table.Cell{Key: 2, Tags: []table.Tag{{Style: string(remark), Label: p.Say("flag.few_answers")}}}
	}
	return table.Text("")
}
