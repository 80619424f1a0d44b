package report

import (
	"cmp"
	"embed"
	"html/template"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// page is a summary, a list of contents and some sections. The pages on a test and on a class are such.
type page struct {
	*writer
	Title, Subtitle, Verdict, Footer string
	Tiles                            []tile
	Cautions                         []string
	Sections                         []*section

	err error // the first that a template gave
}

// tile is one headline figure.
type tile struct{ Title, Figure, Note string }

type section struct {
	ID, Title, Note string
	Parts           []template.HTML
}

// entry is a name with what is to be said about it. With an Anchor it links to a card.
type entry struct {
	Name, Anchor string
	Findings     []finding
}

// figure is a chart with its caption.
type figure struct {
	Title, Caption string
	Chart          template.HTML
}

// ranking is a short list of names, each with a figure and a bar from 0 to 1.
type ranking struct {
	Title string
	Rows  []ranked
}

type ranked struct {
	Name, Anchor, Figure string
	Bar                  float64
}

func (w *writer) newPage(persons, items int) *page {
	return &page{
		writer:   w,
		Title:    w.title,
		Subtitle: w.Say("page.subtitle", w.Say("count.people", persons), w.Say("count.items", items), w.modelName()),
		Cautions: w.modelCautions(),
	}
}

// modelName words the kinds of item that the model has.
func (w *writer) modelName() string {
	var names []string
	for kind := range strings.SplitSeq(w.matched.Model.Head().Model, ",") {
		if id := "model." + kind; words.Has(id) {
			names = append(names, w.Say(id))
		} else {
			names = append(names, strings.ToUpper(kind))
		}
	}
	return w.List(names, len(names))
}

// begin starts a section, whose title is the phrase section.id.
func (p *page) begin(id, note string) {
	p.Sections = append(p.Sections, &section{ID: id, Title: p.Say("section." + id), Note: note})
}

// add renders a template at the end of the last section.
func (p *page) add(name string, data any) {
	part, err := p.render(name, data)
	p.err = cmp.Or(p.err, err)
	last := p.Sections[len(p.Sections)-1]
	last.Parts = append(last.Parts, part)
}

func (p *page) finish(remark string) (string, error) {
	p.Footer = p.Sentences(p.Say("page.made", model.Version), remark)
	text, err := p.render("page.html", p)
	return string(text), cmp.Or(p.err, err)
}

//go:embed templates
var files embed.FS

// templates are parsed on first use, so that no host pays for them at its start.
var templates = sync.OnceValue(func() map[words.Language]*template.Template {
	columns := make([]int, table.MostColumns)
	for i := range columns {
		columns[i] = i + 1
	}
	all := map[words.Language]*template.Template{}
	for _, language := range words.Languages {
		helpers := template.FuncMap{
			"say":             language.Say,
			"number":          words.Number,
			"percent":         words.Percent,
			"length":          length,
			"sortableColumns": func() []int { return columns },
		}
		all[language] = template.Must(template.New("").Funcs(helpers).ParseFS(files, "templates/*"))
	}
	return all
})

// render escapes all the text in data, so its result is safe as it stands.
func (w *writer) render(name string, data any) (template.HTML, error) {
	var text strings.Builder
	err := templates()[w.Language].ExecuteTemplate(&text, name, data)
	return template.HTML(text.String()), cmp.Or(err, w.job.Err())
}

// length writes a share as a length in CSS or SVG.
func length(share float64) string {
	if !(share > 0) {
		return "0%"
	}
	return strconv.FormatFloat(100*min(share, 1), 'f', 1, 64) + "%"
}

// compareFigures orders figures so that the last bits of a sum, which follow
// the order of the source's rows, never decide between equals.
func compareFigures(a, b float64) int { return cmp.Compare(math.Round(1e7*a), math.Round(1e7*b)) }
