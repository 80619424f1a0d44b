package report

import (
	"html/template"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

const (
	// fewAnswers is the number under which a person's results are called rough.
	fewAnswers = 10
	// mostListed keeps each of a page's lists within a sheet of paper.
	mostListed = 12
	// mostTagged is the same for items, whose names stand side by side.
	mostTagged = 40
)

// personPage is one person's page. Nothing on it depends on who else is in the source.
type personPage struct {
	Name, Subtitle, Advice, Footer string
	Cautions                       []string
	Levels                         []levelPart
	Lists                          []topicList
	Growth                         *figure
	Practice                       []practiceItem
}

// levelPart is a level in words and as a picture between two named ends.
type levelPart struct {
	Name, Sentence, Note string
	Range                table.Range
	Lowest, Highest      string
}

// topicList is the topics of one status: skills a line each, or items as tags.
type topicList struct {
	Title, Note, Remainder string
	Lines                  []string
	Tags                   []table.Tag
}

// personsWriter writes the persons' pages, one after the other.
type personsWriter struct {
	*writer
	*results
	predictor *assess.Predictor
	practice  [][]practiceItem // by the person's index in the data
}

func (w *writer) writePersons() (string, error) {
	r, err := w.newResults(Persons)
	if err != nil {
		return "", err
	}
	pw := &personsWriter{writer: w, results: r}
	if r.kind != skillTopics {
		pw.predictor, err = assess.NewPredictor(w.job, w.matched)
		if err != nil {
			return "", err
		}
	}
	pw.practice, err = w.choosePractice()
	if err != nil {
		return "", err
	}
	document := struct {
		Title string
		Pages []template.HTML
	}{Title: w.title}
	for _, p := range r.persons {
		text, err := w.render("person", pw.page(p))
		if err != nil {
			return "", err
		}
		document.Pages = append(document.Pages, text)
	}
	text, err := w.render("persons.html", document)
	return string(text), err
}

func (w *personsWriter) page(p *person) *personPage {
	page := &personPage{
		// A name that was shortened to differ from the others would hint at them.
		Name:     w.names(w.data.Persons[p.index:][:1])[0],
		Subtitle: w.title + " · " + w.Say("count.answers", p.answers),
		Cautions: append(w.modelCautions(), w.cautions...),
		Footer:   w.Sentences(w.Say("page.made", model.Version), w.Say("person.footer")),
	}
	if share := words.Percent(w.shareOfPoints(p.index)); share != words.Dash {
		page.Subtitle += " · " + w.Say("card.points", share)
	}
	if unknown := len(w.data.Answers[p.index]) - p.answers; unknown > 0 {
		page.Cautions = append(page.Cautions, w.Say("caution.unknown_answers", unknown))
	}
	if w.matched.Flags[p.index].Has(response.NotConnected) {
		page.Cautions = append(page.Cautions, w.Say("caution.not_linked"))
	}
	switch {
	case p.answers == 0:
		page.Cautions = append(page.Cautions, w.Say("caution.no_answers"))
		return page
	case w.noSignal():
		return page
	case p.answers < fewAnswers:
		page.Cautions = append(page.Cautions, w.Say("caution.few_answers"))
	}
	page.Levels = w.levels(p)
	if w.kind == skillTopics {
		page.Lists = w.skillLists(p)
	} else {
		page.Lists = w.itemLists(p)
	}
	if from, to, known := p.change(); known {
		caption := w.Say("person.growth.caption", settled, words.Chance(from.value), words.Chance(to.value))
		page.Growth = &figure{Caption: caption, Chart: w.drawHistory(p.history)}
	}
	page.Practice = w.practice[p.index]
	page.Advice = w.advice(p, page.Practice)
	return page
}

func (w *personsWriter) levels(p *person) (parts []levelPart) {
	if w.scales == nil {
		tested := len(p.standings)
		return []levelPart{{
			Sentence: w.Say("level.skills", tested, len(p.having(mastered)), len(p.having(lacking)),
				len(p.having(unsure))),
			Range:   p.masteryRange(),
			Lowest:  w.Say("profiles.none"),
			Highest: w.Say("profiles.every"),
			Note:    w.Say("level.skills.note"),
		}}
	}
	for i, s := range w.scales {
		level := p.levels[i]
		part := levelPart{
			Name:    s.name,
			Range:   s.picture(level),
			Lowest:  w.Say("level.lowest"),
			Highest: w.Say("level.highest"),
		}
		if s.chance {
			part.Sentence = w.Say("level.chance", s.write(level.value))
			part.Note = w.Say("level.chance.note", s.write(level.low), s.write(level.high))
		} else {
			part.Sentence = w.placeInNorm(s, level)
			part.Note = w.Say("level.ability.note", s.write(level.value), s.write(level.low), s.write(level.high),
				s.write(s.mean))
		}
		parts = append(parts, part)
	}
	return parts
}

// placeInNorm words a level as the range of percentiles that its interval covers.
func (w *personsWriter) placeInNorm(s scale, level estimate) string {
	call := "level.about_average"
	switch {
	case level.low > s.mean:
		call = "level.above_average"
	case level.high < s.mean:
		call = "level.below_average"
	}
	norm := distuv.Normal{Mu: s.mean, Sigma: s.sd}
	return w.Sentences(w.Say(call),
		w.Say("level.percentiles", words.Chance(norm.CDF(level.low)), words.Chance(norm.CDF(level.high))))
}

// statusNames are the ends of the ids of the phrases about each status, in the order of the page.
var statusNames = []struct {
	status
	name string
}{{mastered, "mastered"}, {lacking, "lacking"}, {unsure, "unsure"}}

func (w *personsWriter) skillLists(p *person) (lists []topicList) {
	for _, s := range statusNames {
		standings := p.having(s.status)
		if s.status == mastered {
			slices.Reverse(standings)
		}
		list := topicList{Title: w.Say("status." + s.name), Note: w.Say("status.skills." + s.name)}
		list.Lines = each(head(standings, mostListed), func(one standing) string {
			return w.Say("status.line", w.topics[one.topic], words.Chance(one.p))
		})
		list.Remainder = w.remainder(len(standings), mostListed)
		if untested := len(w.topics) - len(p.standings); s.status == unsure && untested > 0 {
			list.Remainder = w.untested(p)
			if len(standings) > mostListed {
				list.Remainder = w.Sentences(w.remainder(len(standings), mostListed), list.Remainder)
			}
		}
		lists = append(lists, list)
	}
	return lists
}

// untested names the skills on which a person has answered nothing.
func (w *personsWriter) untested(p *person) string {
	names := slices.Clone(w.topics)
	for _, s := range slices.Backward(p.standings) {
		names = slices.Delete(names, s.topic, s.topic+1)
	}
	return w.Say("status.untested", w.List(names, mostGapsNamed))
}

// remainder stands under a list that is empty or cut short.
func (w *personsWriter) remainder(all, most int) string {
	switch {
	case all == 0:
		return w.Say("status.none")
	case all > most:
		return w.Say("status.more", all-most)
	}
	return ""
}

// itemLists sorts the items that a person answered. One answer may be a guess
// or a slip, so an item is called only where the person's level agrees with it.
func (w *personsWriter) itemLists(p *person) (lists []topicList) {
	var tags [mastered + 1][]table.Tag
	for _, s := range w.itemStandings(p.index) {
		expected := w.expectedShare(w.predictor, p.index, s.topic)
		call := unsure
		switch {
		case s.p > 0.5 && expected > 0.5:
			call = mastered
		case s.p < 0.5 && expected < 0.5:
			call = lacking
		}
		tags[call] = append(tags[call], table.Tag{Label: w.itemNames[s.topic]})
	}
	for _, s := range statusNames {
		for i := range tags[s.status] {
			tags[s.status][i].Style = s.name
		}
		lists = append(lists, topicList{
			Title:     w.Say("status." + s.name),
			Note:      w.Say("status.items." + s.name),
			Tags:      head(tags[s.status], mostTagged),
			Remainder: w.remainder(len(tags[s.status]), mostTagged),
		})
	}
	return lists
}

// advice introduces the items to practise, and stands alone where the bank has none to offer.
func (w *personsWriter) advice(p *person, practice []practiceItem) string {
	gaps := w.topicNames(p.having(lacking))
	switch {
	case len(practice) > 0:
		return w.Say("practice.items")
	case len(gaps) > 0:
		return w.Say("practice.start", w.List(gaps, mostGapsNamed))
	}
	return w.Say("practice.none")
}
