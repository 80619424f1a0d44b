package reader_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/psyql/psyql/testdata/sqltest"
)

// The exports below all hold one class's answers.
const (
	pupils = 26
	key    = "BADCAB"
)

// right says who got which item right.
var right = func() (all [pupils][len(key)]int) {
	random := rand.New(rand.NewPCG(5, 6))
	for pupil := range all {
		ability := 1.5 * random.NormFloat64()
		for item := range key {
			if random.Float64() < 1/(1+math.Exp(-ability)) {
				all[pupil][item] = 1
			}
		}
	}
	return all
}()

func total(pupil, from, to int) (sum int) {
	for _, x := range right[pupil][from:to] {
		sum += x
	}
	return sum
}

func rightOn(item int) (sum int) {
	for pupil := range right {
		sum += right[pupil][item]
	}
	return sum
}

// items writes one cell for each item, with | between them.
func items(cell func(item int) any) string {
	var cells []string
	for item := range key {
		cells = append(cells, fmt.Sprint(cell(item)))
	}
	return strings.Join(cells, "|")
}

func titles(format string) string {
	return items(func(item int) any { return fmt.Sprintf(format, item+1) })
}

func all(text string) string { return items(func(int) any { return text }) }

// class writes a line for each pupil.
func class(line func(pupil int) string) string {
	var text strings.Builder
	for pupil := range right {
		text.WriteString("\n" + line(pupil))
	}
	return text.String()
}

// written writes a pupil's row with one text for wrong and another for right.
func written(pupil int, wrong, full string) string {
	return items(func(item int) any { return []string{wrong, full}[right[pupil][item]] })
}

func scores(pupil int) string { return written(pupil, "0", "1") }

// letters writes a pupil's raw answers, in the version whose options are moved on by shift.
func letters(pupil, shift int) string {
	return items(func(item int) any {
		slip := (1 - right[pupil][item]) * (1 + (pupil+item)%3)
		return string(rune('A' + (int(key[item]-'A')+slip+shift)%4))
	})
}

func long(line func(pupil, item int) string) string {
	return class(func(pupil int) string {
		return strings.ReplaceAll(strings.ReplaceAll(items(func(item int) any {
			return strings.ReplaceAll(line(pupil, item), "|", "\t")
		}), "|", "\n"), "\t", "|")
	})
}

var (
	numbered = titles("Q%d")
	plain    = "student|" + numbered + class(func(p int) string { return fmt.Sprint("s", p, "|", scores(p)) })
	raw      = class(func(p int) string { return fmt.Sprint("s", p, "|", letters(p, 0)) })
	means    = items(func(item int) any { return fmt.Sprintf("%.2f", float64(rightOn(item))/pupils) })
	keyRow   = items(func(item int) any { return key[item : item+1] })
)

var zipGrade = "StudentID|Earned Points|Key Version|" + titles("Stu%d|PriKey%[1]d|Points%[1]d|Mark%[1]d") +
	class(func(p int) string {
		answers := strings.Split(letters(p, 0), "|")
		return fmt.Sprint(p, "|", total(p, 0, 6), "|A|", items(func(item int) any {
			return fmt.Sprintf("%s|%c|%d|%c", answers[item], key[item], right[p][item], "XC"[right[p][item]])
		}))
	})

type export struct {
	name, sheet, key string
	// advice is the options that its one error must suggest.
	advice string
}

var exports = []export{
	{name: "plain", sheet: plain, advice: "'layout=wide'"},
	{
		name: "Moodle",
		sheet: "Name|Email address|State|Completed|Grade/12.00|" + titles("Q. %d /2.00") +
			"\nP|u3@x|Finished|1 February 2024  1:00 PM|0.00|" + all("0.00") +
			class(func(p int) string {
				return fmt.Sprintf("P|u%d@x|Finished|%d March 2024  9:20 AM|%d|%s",
					p, p+1, 2*total(p, 0, 6), written(p, []string{"0,00", "-"}[p%2], "2,00"))
			}) + "\nP|u0@x|In progress|-|-|" + all("-") + "\nOverall average||||6.1|" + means,
		advice: "'layout=wide', 'summaries=skip', 'wrong=-', 'repeats=last', 'order=Completed'",
	},
	{
		name: "Canvas",
		sheet: "name|id|attempt|" + strings.Replace(titles("50%d: Text|1.0_%[1]d"), "1.0_3", "points", 1) +
			"|n correct|score" + class(func(p int) string {
			return fmt.Sprintf("P|%d|1|%s|%d|%[3]d", p, written(p, "B|0.0", "A|1.0"), total(p, 0, 6))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "Google Forms",
		sheet: "Username|Total score|" + titles("T%d|T%[1]d [Score]|T%[1]d [Feedback]") + class(func(p int) string {
			return fmt.Sprintf("u%d|%d / 30|%s", p, 5*total(p, 0, 6), written(p, "no|0.00 / 5|", "yes|5.00 / 5|"))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "Qualtrics",
		sheet: "StartDate|Status|Progress|RecipientEmail|ResponseId|" + numbered +
			"\nStart Date|Type|Progress|Email|Response ID|" + titles("Text %d") +
			"\n" + strings.Repeat(`{"ImportId":"x"}|`, 5) + all(`{"ImportId":"y"}`) +
			class(func(p int) string { return fmt.Sprint("2024-03-01|0|100||R_", p, "|", scores(p)) }),
		advice: "'layout=wide', 'columns=Q*'",
	},
	{
		name: "a Chinese mark sheet",
		sheet: "序号|学号|姓名|" + titles("第%d题") + "|总分\n|满分||" + all("2") + "|12" + class(func(p int) string {
			return fmt.Sprintf("%d|2024%02d|学生%[1]d|%[3]s|%d", p+1, p, written(p, "0", "2"), 2*total(p, 0, 6))
		}) + "\n|平均分||" + means + "|6.2",
		advice: "'layout=wide', 'ignore=姓名,总分', 'summaries=skip'",
	},
	{
		name: "labels in the first column, and ranks",
		sheet: "序号|考号|" + numbered + "|班级排名\n满分||" + all("1") + "|" + class(func(p int) string {
			return fmt.Sprint(p+1, "|", 100+p, "|", scores(p), "|", 7-total(p, 0, 6))
		}) + "\n平均分||" + means + "|\n最高分||" + all("1") + "|",
		advice: "'layout=wide', 'ignore=班级排名', 'summaries=skip'",
	},
	{
		name: "totals on other scales",
		sheet: "id|" + numbered + "|share|of100" + class(func(p int) string {
			share := float64(total(p, 0, 6)) / 6
			return fmt.Sprintf("%d|%s|%.2f|%.0f", p, scores(p), share, 100*share)
		}),
		advice: "'layout=wide', 'ignore=share,of100'",
	},
	{
		name: "a total and its double, beside items with names of their own",
		sheet: "id|a|b|c|d|e|f|total|double" + class(func(p int) string {
			return fmt.Sprint(p, "|", scores(p), "|", total(p, 0, 6), "|", 2*total(p, 0, 6))
		}),
		advice: "'layout=wide', 'ignore=total,double'",
	},
	{
		name: "a gradebook",
		sheet: "id|" + numbered + "|Labs Current Score|passed" + class(func(p int) string {
			return fmt.Sprint(p, "|", scores(p), "|", 50*total(p, 0, 2), "|", total(p, 0, 6)/4)
		}),
		advice: "'layout=wide', 'ignore=Labs Current Score,passed'",
	},
	{
		name: "Microsoft Forms",
		sheet: "ID|Total points|" + titles("T%d|Points - T%[1]d|Feedback - T%[1]d") + class(func(p int) string {
			return fmt.Sprint(p, "|", total(p, 0, 6), "|", written(p, "7|0|", "4|1|"))
		}),
		advice: "'layout=wide'",
	},
	{name: "ZipGrade", sheet: zipGrade, advice: "'layout=wide'"},
	{name: "ZipGrade, with a key", sheet: zipGrade, key: "key\n" + key, advice: "'layout=wide'"},
	{
		name: "options with their text", key: "key\n" + key,
		sheet: "student|" + numbered + strings.NewReplacer(
			"A", "A. Paris, France", "B", "(b) Rome", "C", "C、北京", "D", "D) 1.5").Replace(raw),
		advice: "'layout=wide'",
	},
	{
		name: "several ticks with their text", key: numbered + "\n" + all("A,C"),
		sheet: "student|" + numbered + class(func(p int) string {
			wrong := []string{"A. one", "A. one, B. two, C. three"}[p%2]
			return fmt.Sprint("s", p, "|", written(p, wrong, "C. three;A. one"))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "one tick too many", key: numbered + "\n" + all("A"),
		sheet: "student|" + numbered + class(func(p int) string {
			return fmt.Sprint("s", p, "|", written(p, []string{"A. one, B. two", "A、B", "a.m."}[p%3], "A. one"))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "German words",
		sheet: "id|" + numbered + class(func(p int) string {
			return fmt.Sprint(p, "|", written(p, "falsch", "richtig"))
		}),
		advice: "'layout=wide', 'right=richtig', 'wrong=falsch'",
	},
	{
		name:   "all or nothing, in percent",
		sheet:  "id|" + numbered + class(func(p int) string { return fmt.Sprint(p, "|", written(p, "0%", "100%")) }),
		advice: "'layout=wide', 'right=100%', 'wrong=0%'",
	},
	{
		name:   "a row of the numbers wrong",
		sheet:  plain + "\n# wrong|" + items(func(item int) any { return pupils - rightOn(item) }),
		advice: "'layout=wide', 'summaries=skip'",
	},
	{
		name: "a rank under an unusual name",
		sheet: "id|" + numbered + "|Platz" + class(func(p int) string {
			return fmt.Sprint(p, "|", scores(p), "|", 1+3*(6-total(p, 0, 6))+p%3)
		}),
		advice: "'layout=wide'",
	},
	{
		name: "yes and no under unusual names",
		sheet: "id|bussed|" + numbered + "|promoted" + class(func(p int) string {
			return fmt.Sprint(p, "|", p%2, "|", scores(p), "|", total(p, 0, 6)/4)
		}),
		advice: "'layout=wide', 'ignore=bussed,promoted'",
	},
	{
		name: "codes from 1 after the items",
		sheet: "id|" + numbered + "|Geschlecht" + class(func(p int) string {
			return fmt.Sprint(p, "|", scores(p), "|", 1+p%2)
		}),
		advice: "'layout=wide', 'ignore=Geschlecht'",
	},
	{
		name:   "an item with a name of its own",
		sheet:  "id|Q1|Q2|Q3|Q4|Q5|fractions" + class(func(p int) string { return fmt.Sprint(p, "|", scores(p)) }),
		advice: "'layout=wide'",
	},
	{
		name: "letters of full width", key: "key\n" + key,
		sheet:  "student|" + numbered + strings.ReplaceAll(raw, "A", "Ａ"),
		advice: "'layout=wide'",
	},
	{
		name: "several ticks", key: numbered + "\n" + all("AC"),
		sheet: "student|" + numbered + class(func(p int) string {
			return fmt.Sprint("s", p, "|", written(p, "A┋B", []string{"A┋C", "C，A", "C、A"}[p%3]))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "a scanner's versions", key: "column2|key\n0|" + key + "\n1|CBADBC",
		sheet: "column1|column2|" + titles("column1%d") + class(func(p int) string {
			return fmt.Sprint(p, "|", p%2, "|", letters(p, p%2))
		}),
		advice: "'layout=wide'",
	},
	{
		name: "names and background",
		sheet: "Name|Gender|Born|" + numbered + class(func(p int) string {
			return fmt.Sprint("P", p, "|", p%2, "|", 2010+p%2, "|", scores(p))
		}),
		advice: "'layout=wide', 'person=Name', 'ignore=Gender,Born'",
	},
	{
		name: "subtotals",
		sheet: "id|Part A|" + numbered + "|Part B|All" + class(func(p int) string {
			return fmt.Sprint(p, "|", total(p, 0, 3), "|", scores(p), "|", total(p, 3, 6), "|", total(p, 0, 6))
		}),
		advice: "'layout=wide', 'ignore=Part A,Part B,All'",
	},
	{
		name:   "row numbers",
		sheet:  "column1|" + numbered + class(func(p int) string { return fmt.Sprint(2*p, "|", scores(p)) }),
		advice: "'layout=wide'",
	},
	{
		name:   "averages with no label",
		sheet:  numbered + class(scores) + "\n" + means,
		advice: "'layout=wide', 'summaries=skip'",
	},
	{
		name:   "sums and percentages",
		sheet:  plain + "\nright|" + items(func(item int) any { return rightOn(item) }) + "\nshare|" + all("50%"),
		advice: "'layout=wide', 'summaries=skip'",
	},
	{
		name:   "a row of topics, and the header again",
		sheet:  strings.Replace(plain, "\n", "\n|"+titles("topic %d")+"\n", 1) + "\nstudent|" + numbered,
		advice: "'layout=wide'",
	},
	{
		name:   "codes for absence",
		sheet:  plain + "\nx|" + all("absent") + "\ny|" + all("9") + "\nz|" + all("-99"),
		advice: "'layout=wide', 'missing=absent,-99,9'",
	},
	{
		name:   "words",
		sheet:  "姓名|" + numbered + class(func(p int) string { return fmt.Sprint("学生", p, "|", written(p, "错", "对")) }),
		advice: "'layout=wide', 'right=对', 'wrong=错'",
	},
	{
		name: "dates with the month first",
		sheet: "student|Timestamp|" + numbered + class(func(p int) string {
			return fmt.Sprint("s", p, "|3/", p+1, "/2024 9:05:00|", scores(p))
		}) + "\ns1|2/4/2024 9:05:00|" + written(1, "1", "0"),
		advice: "'layout=wide', 'ignore=Timestamp', 'repeats=last', 'order=Timestamp'",
	},
	{
		name:  "id, item, resp",
		sheet: "id|item|resp" + long(func(p, item int) string { return fmt.Sprint(p, "|", item, "|", right[p][item]) }),
	},
	{
		name: "a long table with odd names",
		sheet: "what|got|who" + long(func(p, item int) string {
			return fmt.Sprint(item, "|", right[p][item], "|", p)
		}),
		advice: "'person=who', 'item=what', 'score=got'",
	},
	{
		name: "a key among the answers", key: "student|" + numbered + "\nKEY|" + keyRow,
		sheet: "student|" + numbered + "\nKEY|" + keyRow + raw, advice: "'layout=wide'",
	},
	{
		name: "a key in item order", key: "key\n" + strings.ReplaceAll(keyRow, "|", "\n"),
		sheet:  "class|student|" + numbered + strings.ReplaceAll(raw, "\n", "\n7B|"),
		advice: "'layout=wide', 'ignore=class'",
	},
	{name: "a key in one cell", key: "key\n" + key, sheet: "student|" + numbered + raw, advice: "'layout=wide'"},
	{
		name: "a row of keys for each version",
		key:  "form|" + numbered + "\n0|" + keyRow + "\n1|C|B|A|D|B|C",
		sheet: "student|Form|" + numbered + class(func(p int) string {
			return fmt.Sprint("s", p, "|", p%2, "|", letters(p, p%2))
		}),
		advice: "'layout=wide'",
	},
}

func create(t *testing.T, db *sql.DB, name, sheet string) {
	t.Helper()
	lines := strings.Split(sheet, "\n")
	header := strings.Split(lines[0], "|")
	sqltest.Exec(t, db, fmt.Sprintf(`DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s("%s" NUMERIC)`,
		name, strings.Join(header, `" NUMERIC, "`)))
	for _, line := range lines[1:] {
		var values []any
		for cell := range strings.SplitSeq(line, "|") {
			values = append(values, cell)
		}
		marks := strings.Join(slices.Repeat([]string{"nullif(?, '')"}, len(header)), ", ")
		sqltest.Exec(t, db, "INSERT INTO "+name+" VALUES ("+marks+")", values...)
	}
}

var suggestion = regexp.MustCompile(`add ('[^']*'(?:, '[^']*')*)`)

func TestRatingsOfWhichTwoAreTickedTakeOneError(t *testing.T) {
	db := sqltest.Open(t)
	create(t, db, "sheet", "id|"+numbered+class(func(p int) string {
		return fmt.Sprint(p, "|", items(func(item int) any { return 1 + item%3 + 2*right[p][item] }))
	}))
	_, err := sqltest.Rows(db, "SELECT irt_fit('sheet', 'layout=wide', 'reverse=Q2')")
	if err == nil || !strings.Contains(err.Error(), "add 'lowest=1', 'model=gpcm'") {
		t.Errorf("got the error %v", err)
	}
}

// From any export it takes at most one error to get scores, and its options, pasted in, give the right ones.
func TestOneErrorToScores(t *testing.T) {
	var want []int
	for pupil := range right {
		want = append(want, total(pupil, 0, len(key)))
	}
	slices.Sort(want)
	db := sqltest.Open(t)
	for _, e := range exports {
		t.Run(e.name, func(t *testing.T) {
			create(t, db, "sheet", e.sheet)
			arguments := "'sheet', 'model=rasch'"
			if e.key != "" {
				create(t, db, "answers", e.key)
				arguments += ", 'key=answers'"
			}
			advice := ""
			if _, err := sqltest.Rows(db, "SELECT irt_fit("+arguments+")"); err != nil {
				if found := suggestion.FindStringSubmatch(err.Error()); found != nil {
					advice = found[1]
					arguments += ", " + advice
				}
				if advice != e.advice {
					t.Fatalf("want the advice %s in\n%v", e.advice, err)
				}
			}
			// The model must remember it all.
			got := sqltest.Value[string](t, db, `SELECT '[' || group_concat(total, ' ') || ']' FROM (
				SELECT total FROM irt_eap('sheet', irt_fit(`+arguments+`)) WHERE n > 0 ORDER BY 1)`)
			if got != fmt.Sprint(want) || advice != e.advice {
				t.Errorf("with %s the totals are\n%s, want\n%v", arguments, got, want)
			}
		})
	}
}
