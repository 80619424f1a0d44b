package reader

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/host"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

// tableOf holds rows of text, the first of them the header. Numbers become numbers, as in an import.
func tableOf(rows [][]string) table {
	held := &heldRows{width: len(rows[0])}
	for _, row := range rows[1:] {
		for column := range held.width {
			v := host.Null
			if column < len(row) && row[column] != "" {
				v = host.Text(row[column])
			}
			if x, isNumber := host.Number(v); isNumber {
				v = response.NumberID(x)
			}
			held.cells.Append(v)
		}
	}
	return table{name: "'sheet'", header: rows[0], hasRowID: true, rows: held}
}

func readAll(r Request, from table) (*Responses, error) {
	finish, err := r.read(from)
	if err != nil {
		return nil, err
	}
	return finish()
}

type tester interface {
	Helper()
	Fatal(...any)
}

// requestFor returns a request of a function that has every role's option.
func requestFor(t tester, arguments ...string) Request {
	t.Helper()
	specs := Options()
	for _, key := range []string{"covariates", "replicates", "cluster"} {
		specs = append(specs, option.Spec{Key: key})
	}
	values, err := option.Parse(specs, arguments)
	if err != nil {
		t.Fatal(err)
	}
	return Request{Job: work.New(context.Background()), Options: values, Watch: func() {}, Purpose: ToDescribe}
}

func mustRead(t tester, r Request, from table) *Responses {
	t.Helper()
	responses, err := readAll(r, from)
	if err != nil {
		t.Fatal(err)
	}
	return responses
}

func lines(text string) table {
	var rows [][]string
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, strings.Split(line, "|"))
	}
	return tableOf(rows)
}

// inBatches gives a table's rows so many at a time.
type inBatches struct {
	rows
	size int
}

func (b inBatches) Scan(columns []int, receive func(*host.Cells) error) error {
	return b.rows.Scan(columns, func(all *host.Cells) error {
		for from := 0; from < all.Len(); from += b.size * len(columns) {
			var batch host.Cells
			for i := from; i < min(all.Len(), from+b.size*len(columns)); i++ {
				batch.Append(all.At(i))
			}
			if err := receive(&batch); err != nil {
				return err
			}
		}
		return nil
	})
}

// byCell returns something of each answer, by its person and item.
func byCell[T any](r *Responses, of func(response.Cell) T) map[string]T {
	all := map[string]T{}
	for person, answers := range r.Answers {
		for _, cell := range answers {
			all[r.Persons[person].Key()+" "+r.Items[cell.Item()].Key()] = of(cell)
		}
	}
	return all
}

// Any marks come back as they went in, and get the same categories, whatever the layout, order and batches.
func TestMarksSurviveAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		persons := rapid.SampledFrom([]int{1, 2, 7, 9, 30, 207, 208, 209, 230}).Draw(t, "persons")
		scales := [][]float64{{0, 1}, {0, 2}, {0, 0.5, 1}, {0, 1, 2, 3}, {0, 1.67}, {0, 5, 10}, {3, 40, 150}}
		items := rapid.SliceOfN(rapid.SampledFrom(scales), 1, 5).Draw(t, "items")
		header := []string{"person"}
		for item := range items {
			header = append(header, fmt.Sprint("Q", item))
		}
		wideRows := [][]string{header}
		var longRows [][]string
		want := map[string]float64{}
		for person := range persons {
			row := []string{fmt.Sprint("p", person)}
			for item, marks := range items {
				text := ""
				if random.IntN(10) > 0 {
					mark := marks[random.IntN(len(marks))]
					text = fmt.Sprint(mark)
					want[row[0]+" "+header[item+1]] = mark
				}
				row = append(row, text)
				longRows = append(longRows, []string{row[0], header[item+1], text})
			}
			wideRows = append(wideRows, row)
		}
		random.Shuffle(len(longRows), func(i, j int) { longRows[i], longRows[j] = longRows[j], longRows[i] })
		sheet := tableOf(wideRows)
		sheet.rows = inBatches{sheet.rows, rapid.IntRange(1, 250).Draw(t, "batch")}
		fromWide := mustRead(t, requestFor(t, "layout=wide", "marks=any", "columns="+strings.Join(header[1:], ",")),
			sheet)
		longRows = slices.Insert(longRows, 0, []string{"person", "item", "score"})
		fromLong := mustRead(t, requestFor(t, "marks=any"), tableOf(longRows))
		for _, r := range []*Responses{fromWide, fromLong} {
			got := byCell(r, func(cell response.Cell) float64 { return r.Mark(cell.Item(), cell.Score()) })
			written := byCell(r, func(cell response.Cell) float64 { return r.Code(cell.Item(), cell.Score()).Float() })
			if !maps.Equal(got, want) || !maps.Equal(written, want) {
				t.Fatalf("the marks are %v and the codes %v, want %v", got, written, want)
			}
		}
		if !maps.Equal(byCell(fromWide, response.Cell.Score), byCell(fromLong, response.Cell.Score)) {
			t.Fatal("the layouts give different categories")
		}
	})
}

// A class's own sheet must hardly ever be suspected of holding codes, totals or averages.
func TestHonestSheetsPass(t *testing.T) {
	for name, marksOf := range map[string]func(item int) []float64{
		"right or wrong": func(int) []float64 { return upTo(0, 1) },
		"points":         func(item int) []float64 { return []float64{0, float64(1 + item)} },
		"partial credit": func(item int) []float64 { return upTo(0, float64(1+item%4)) },
		"out of ten":     func(int) []float64 { return upTo(0, 10) },
		"halves":         func(int) []float64 { return evenSteps(3, 7) },
		"percentages":    func(int) []float64 { return upTo(0, 100) },
	} {
		const classes, items = 100, 10
		for seed := range uint64(classes) {
			random := rand.New(rand.NewPCG(seed, 1))
			rows := [][]string{{"student"}}
			for item := range items {
				rows[0] = append(rows[0], fmt.Sprint("Q", item))
			}
			for person := range 12 + random.IntN(25) {
				ability := random.NormFloat64()
				row := []string{fmt.Sprint("s", person)}
				for item := range items {
					marks := marksOf(item)
					share := 1 / (1 + math.Exp(-(ability + random.NormFloat64() - float64(item%3-1))))
					row = append(row, fmt.Sprint(marks[int(share*float64(len(marks)))]))
				}
				rows = append(rows, row)
			}
			r, err := readAll(requestFor(t, "layout=wide"), tableOf(rows))
			if err != nil || len(r.Persons) != len(rows)-1 || len(r.Items) != items {
				t.Errorf("%s, seed %d: %v", name, seed, err)
			}
		}
	}
}

func TestCategories(t *testing.T) {
	for _, c := range []struct{ name, options, sheet, want string }{
		{"an unticked rating", "lowest=1", "a|b\n1|1\n2|3\n3|4\n4|4\n5|3", "5 5"},
		{"ratings with no option", "", "a|b|c\n0|0|1\n1|1|3\n2|2|3\n3|2|2", "4 4 4"},
		{"right or wrong beside partial credit", "", "a|b|c\n0|0|0\n1|2|1\n2|2|1", "3 2 2"},
		{"even steps are no gaps", "", "a|b\n0|0\n1|2\n2|4\n3|4\n4|4\n5|0", "6 3"},
		{"a gap that others fill", "", "a|b|c\n0|0|0\n1|1|1\n2|3|1", "3 4 2"},
		{"two marks above 0", "", "a|b\n0.5|0\n1|1", "3 2"},
		{"everyone has full marks", "", "a|b\n2|0\n2|5", "2 2"},
		{"a longer scale than many reach", "lowest=1", "a|b\n1|1\n2|2\n3|3\n4|3" + strings.Repeat("\n3|3", 40), "4 3"},
	} {
		r := mustRead(t, requestFor(t, append(strings.Fields(c.options), "layout=wide")...), lines(c.sheet))
		var got []string
		for _, tally := range r.Tallies {
			got = append(got, strconv.Itoa(len(tally.Scores)))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: the items have %v categories, want %s", c.name, got, c.want)
		}
	}
}

func TestSequenceKeepsRatersAndTimesBesideTheirAnswers(t *testing.T) {
	request := requestFor(t, "order=at", "rater=by")
	request.Sequence = true
	r := mustRead(t, request, lines(`person|item|score|at|by
1|a|1|1970-01-01 00:01:00.5|Ann
2|a|0|1970-01-01 00:00:05|Bo
1|b|0|1 January 1970 12:00:30 AM|Bo
1|a|0|1970-01-01T01:00:30+01:00|Cy`))
	got := fmt.Sprint(r.Answers[0], r.Times[0], r.RatedBy[0])
	answers := []response.Cell{response.NewCell(1, 0), response.NewCell(0, 0), response.NewCell(0, 1)}
	if want := fmt.Sprint(answers, []float64{30, 30, 60.5}, []int32{1, 2, 0}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	part := r.Split([]int{0, -1}, 1)[0]
	if got := fmt.Sprint(part.Times, part.RatedBy); got != "[[30 60.5] [5]] [[2 0] [1]]" {
		t.Errorf("the answers to item a have the times and raters %s", got)
	}
}

func TestOneDateDecidesTheOthers(t *testing.T) {
	for telling, want := range map[string]int{"13/01/2024": 0, "01/13/2024": 1} {
		sheet := lines("person|item|score|at\n1|a|1|03/02/2024\n1|a|0|02/03/2024\n2|a|0|" + telling)
		if got := mustRead(t, requestFor(t, "repeats=last", "order=at"), sheet).Answers[0][0].Score(); got != want {
			t.Errorf("beside %s the last attempt has score %d, want %d", telling, got, want)
		}
	}
}

func TestCovariates(t *testing.T) {
	const sheet = "person|item|score|land|w1|w2|wealth\n1|a|1|JP|1|2|NA\n1|b|0||1|2|\n2|a|0|DE|3|4| 0.5"
	r := mustRead(t, requestFor(t, "covariates=wealth,land", "replicates=w?"), lines(sheet))
	const want = "[{covariates wealth [NULL 0.5] true} {covariates land ['JP' 'DE'] false} " +
		"{replicates w1 [1 3] true} {replicates w2 [2 4] true}]"
	if got := fmt.Sprint(r.Covariates); got != want {
		t.Errorf("got %s", got)
	}
	_, err := readAll(requestFor(t, "cluster=land"), lines(sheet+"\n2|b|0|FR"))
	if err == nil || !strings.Contains(err.Error(), "person 2 has both 'DE' and 'FR' in cluster=land") {
		t.Errorf("got %v", err)
	}
}

func TestOddSpacesDoNotSplitAPerson(t *testing.T) {
	r := mustRead(t, requestFor(t), lines("person|item|score\nAnn\u00a0Lee |a|1\nAnn Lee|b|0\n\u200bAnn  Lee|c|0"))
	if got := fmt.Sprint(r.Persons); got != "['Ann Lee']" {
		t.Errorf("the persons are %s", got)
	}
}

// A row of skips is no attempt, unless a skip is how the sheet writes a wrong answer, or the row was handed in.
func TestRowsOfSkips(t *testing.T) {
	for sheet, want := range map[string]int{
		"id|a|b\n1|1|0\n2|-|-":                            0,
		"id|a|b\n1|1|-\n2|-|-":                            2,
		"id|a|b|State\n1|1|0|Finished\n2|-|-|Finished":    2,
		"id|a|b|State\n1|1|0|Finished\n2|1|-|In progress": 0,
	} {
		r := mustRead(t, requestFor(t, "layout=wide", "wrong=-", "columns=a,b"), lines(sheet))
		if len(r.Answers[1]) != want {
			t.Errorf("%q: the second person has %d answers, want %d", sheet, len(r.Answers[1]), want)
		}
	}
}
