package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// Names lists what a column may be called, in ranks. A column of a later rank
// serves only if no earlier rank has one. Case, spaces and punctuation are ignored.
type Names [][]string

// The usual names of columns.
var (
	Persons = Names{
		withID("person", "student", "examinee", "candidate", "user"),
		append(withID("pupil", "learner", "respondent", "participant", "学生", "考生", "用户"),
			"student_number", "anon_student_id", "学号", "学生编号", "考生编号"),
		{"考号", "考生号", "准考证号"},
	}
	Items = Names{
		withID("item", "question", "problem", "task"),
		{"题号", "小题号", "题目编号", "试题编号", "题目_id", "试题_id", "item_name", "question_number", "question_no"},
		{"题目", "试题", "项目"},
	}
	Scores = Names{
		{"score", "item_score", "correct", "is_correct", "resp", "response", "answer"},
		{"mark", "points", "rating", "得分", "分数", "成绩", "是否正确", "对错"},
		{"作答", "答案", "选项"},
	}

	// PersonNames and ItemNames serve a small table, whose columns need no ranks.
	PersonNames = slices.Concat(Persons...)
	ItemNames   = slices.Concat(Items[:2]...)
)

func withID(names ...string) (all []string) {
	for _, name := range names {
		all = append(all, name, name+"_id")
	}
	return all
}

// Bare returns a name without its case, spaces and punctuation.
func Bare(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == '\ufeff' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Header is a list of column names.
type Header []string

// Find returns the columns that have one of the names.
func (h Header) Find(names ...string) (found []int) {
	wanted := make([]string, len(names))
	for i, name := range names {
		wanted[i] = Bare(name)
	}
	for i, column := range h {
		if slices.Contains(wanted, Bare(column)) {
			found = append(found, i)
		}
	}
	return found
}

// Usual returns the columns of the first rank that has any, leaving out those that are taken.
func (h Header) Usual(names Names, taken ...int) []int {
	for _, rank := range names {
		found := slices.DeleteFunc(h.Find(rank...), func(column int) bool { return slices.Contains(taken, column) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Named returns the columns of exactly that name or, failing that, of nearly that name.
func (h Header) Named(name string) (found []int) {
	for i, column := range h {
		if strings.EqualFold(column, name) {
			found = append(found, i)
		}
	}
	if found == nil {
		return h.Find(strings.Trim(name, "\"`[]"))
	}
	return found
}

// Indices lists every column.
func (h Header) Indices() []int {
	columns := make([]int, len(h))
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// Unnamed reports whether a column's name is what a program makes up for one that has none.
func Unnamed(name string) bool {
	stem := strings.TrimRight(Bare(name), "0123456789:")
	numbered := stem != Bare(name)
	return stem == "unnamed" || numbered && (stem == "column" || stem == "field" || stem == "v") ||
		stem == "" && (!numbered || strings.HasPrefix(name, "..."))
}

// Pick returns the names of some columns.
func (h Header) Pick(columns []int) (names Header) {
	for _, column := range columns {
		names = append(names, h[column])
	}
	return names
}

// String lists the names for a message.
func (h Header) String() string {
	const shown = 30
	if len(h) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(h[:shown], ", "), len(h)-shown)
	}
	return strings.Join(h, ", ")
}

// One returns the only column that has one of the names.
func (s *Source) One(names ...string) (int, error) { return s.Usual(Names{names}) }

// Usual returns the only column of the first rank that has any.
func (s *Source) Usual(names Names) (int, error) {
	switch found := s.Columns.Usual(names); len(found) {
	case 1:
		return found[0], nil
	case 0:
		return 0, fmt.Errorf("%s has no column %s; its columns are %s; rename one with AS",
			s.Name, names[0][0], s.Columns)
	default:
		return 0, fmt.Errorf("%s has more than one column that could be its %s: %s; select only one",
			s.Name, names[0][0], s.Columns.Pick(found))
	}
}

// All returns every column of every row that is not empty.
func (s *Source) All() (rows [][]host.Value, err error) {
	err = s.Each(s.Columns.Indices(), func(row []host.Value) error {
		if !Empty(row) {
			rows = append(rows, slices.Clone(row))
		}
		return nil
	})
	return rows, err
}

// Empty reports whether every value of a row is blank.
func Empty(row []host.Value) bool {
	return !slices.ContainsFunc(row, func(v host.Value) bool { return !host.Blank(v) })
}

// Each shows some columns of every row to visit. The row is valid during the call.
// It is for tables about items, which are held whole, and so it limits their length.
func (s *Source) Each(columns []int, visit func(row []host.Value) error) error {
	const mostRows = 4 * response.MaxItems
	row := make([]host.Value, len(columns))
	rows := 0
	return s.Scan(columns, func(cells *host.Cells) error {
		rows += cells.Len() / len(row)
		if rows > mostRows {
			return fmt.Errorf("%s has %d or more rows and the limit for a table about items is %d; "+
				"check that it is the right table", s.Name, rows, mostRows)
		}
		for from := 0; from < cells.Len(); from += len(row) {
			for i := range row {
				row[i] = host.Own(cells.At(from + i))
			}
			if err := visit(row); err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
		}
		return nil
	})
}
