// Package report writes the analysis of a test as one HTML page that needs no
// network and no scripts. The same input always gives the same page.
package report

import (
	"cmp"
	"embed"
	"html/template"
	"strings"
	"sync"

	"github.com/psyql/psyql/estimators/classical"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// Input is what a report is about.
type Input struct {
	Title   string
	Matched *model.Matched
	// Options, unless it is nil, has the distractors of each item of the data.
	Options [][]classical.Option
}

// These limits keep the page under 5 MB, whatever the size of the bank. The worst items come first.
const (
	mostSentences = 20
	mostRows      = 1500
	cardBytes     = 3_000_000
)

// page is what the templates see.
type page struct {
	Title string
	overview
	// Exactly one of these is set.
	Abilities *abilities
	Skills    *skills

	Review, Rows []*item
	Cards        []template.HTML
}

// family is the part of a report that depends on the kind of model.
type family interface {
	// describe adds what the model says of an item that it has.
	describe(*item)
	// summarise is shown all the items, worst first, once they are judged.
	summarise([]*item)
	// illustrate adds the picture for an item's card.
	illustrate(*card)
}

// Write returns the page.
func Write(job *work.Job, in Input) (string, error) {
	fits, err := goodness.Items(job, in.Matched)
	if err != nil {
		return "", err
	}
	analysis, err := classical.Analyse(job, in.Matched.Data)
	if err != nil {
		return "", err
	}
	p := &page{Title: chart.Shorten(cmp.Or(in.Title, "Test report"), 200)}
	own, err := p.chooseFamily(job, in.Matched)
	if err != nil {
		return "", err
	}
	items := judgeItems(in, analysis, fits, own)
	own.summarise(items)
	if p.overview, err = newOverview(job, in.Matched, analysis.Test, items); err != nil {
		return "", err
	}
	p.Review, p.Rows = head(items[:p.Flagged], mostSentences), head(items, mostRows)
	if err := p.drawCards(job, own); err != nil {
		return "", err
	}
	return render("page.html", p)
}

func (p *page) chooseFamily(job *work.Job, matched *model.Matched) (_ family, err error) {
	if matched.Model.Head().Family == model.IRT {
		p.Abilities, err = newAbilities(job, matched)
		return p.Abilities, err
	}
	p.Skills, err = newSkills(job, matched)
	return p.Skills, err
}

// card is an item with its picture.
type card struct {
	*item
	Curves   template.HTML
	Legend   []legend
	Patterns listing[pattern]
	// Gated says that the patterns do not name the skills.
	Gated bool
}

func (p *page) drawCards(job *work.Job, own family) error {
	for size, i := 0, 0; i < len(p.Rows) && size < cardBytes; i++ {
		c := &card{item: p.Rows[i]}
		c.Anchor = i + 1
		if c.bank >= 0 {
			own.illustrate(c)
		}
		text, err := render("card.html", c)
		if err = cmp.Or(err, job.Err()); err != nil {
			return err
		}
		p.Cards, size = append(p.Cards, template.HTML(text)), size+len(text)
	}
	return nil
}

// listing is the start of a list, and how much of it is left out.
type listing[T any] struct {
	Shown []T
	More  int
}

func list[T any](all []T, most int) listing[T] {
	return listing[T]{head(all, most), max(0, len(all)-most)}
}

func head[T any](all []T, most int) []T { return all[:min(len(all), most)] }

//go:embed templates
var files embed.FS

// templates are parsed on first use, so that no host pays for them at its start.
var templates = sync.OnceValue(func() *template.Template {
	helpers := template.FuncMap{"number": chart.Number, "percent": chart.Percent, "count": count, "length": length}
	return template.Must(template.New("").Funcs(helpers).ParseFS(files, "templates/*"))
})

func render(name string, data any) (string, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, name, data)
	return text.String(), err
}
