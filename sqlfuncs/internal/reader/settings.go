package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

// settings is the options of a call, with those that its model remembers.
type settings struct {
	option.Values
	call   option.Values
	memory response.Reading
	err    error // the first remembered value that is not valid
}

// settle works out the options under which a table is read. Those of the call win.
func (r Request) settle(from table) (*settings, error) {
	s := &settings{Values: r.Options, call: r.Options}
	_, isJSON := from.rows.(answers)
	_, isArray := from.rows.(*records)
	if r.Model != nil && readingOption.Get(r.Options) == remembered {
		s.memory = r.Model.Head().Reading
	}
	// JSON is in the order of the answers, unless an array has the member by which the model's were ordered.
	order := s.memory.Options[orderOption.Key]
	hasOrder := isArray && order != "" && from.header.Named(order) != nil
	if (isJSON || isArray) && !hasOrder && !orderOption.Given(s.Values) {
		s.set(orderOption.Spec, "rowid")
	}
	if isArray {
		s.set(layoutOption.Spec, string(long))
	}
	if len(s.memory.Options) > 0 {
		s.recallCodes()
		if !isJSON {
			s.recallColumns(from.header)
		}
		s.recallAttempts(from)
	}
	if r.Sequence && r.Model != nil && !orderOption.Given(s.Values) && from.header.Find("step") != nil {
		s.set(orderOption.Spec, "step") // as a simulation and a trace write it
	}
	if s.err != nil {
		return nil, fmt.Errorf("the model's reading has a %w; mend it, or add 'reading=plain'", s.err)
	}
	return s, s.checkOptions(r.Sequence)
}

func (s *settings) set(spec option.Spec, value string) {
	values, err := spec.Set(s.Values, value)
	if err != nil && s.err == nil {
		s.err = err
	}
	s.Values = values
}

// recall takes the remembered value of each option that has none yet.
func (s *settings) recall(specs ...option.Spec) {
	for _, spec := range specs {
		if value := s.memory.Options[spec.Key]; value != "" && spec.Typed(s.Values) == "" {
			s.set(spec, value)
		}
	}
}

// recalled reports whether an option's value is the model's.
func (s *settings) recalled(spec option.Spec) bool {
	return spec.Typed(s.call) == "" && spec.Typed(s.Values) != ""
}

func (s *settings) recallCodes() {
	s.recall(missingOption.Spec, wrongOption.Spec, marksOption.Spec, summariesOption.Spec)
	describesScores := slices.ContainsFunc(scoreCodes, func(spec option.Spec) bool { return spec.Typed(s.call) != "" })
	if !describesScores {
		s.recall(keyOption.Spec)
	}
	if keyOption.Given(s.Values) {
		return
	}
	s.recall(scoreCodes...)
	// A scale that starts elsewhere keeps its length.
	if s.recalled(highestOption.Spec) {
		shift := lowestOption.Get(s.Values) - s.memory.Lowest()
		s.set(highestOption.Spec, fmt.Sprint(highestOption.Get(s.Values)+shift))
	}
}

// recallColumns takes the layout and the names of columns, as far as the table has those columns.
func (s *settings) recallColumns(header source.Header) {
	has := func(spec option.Spec) bool {
		name := s.memory.Options[spec.Key]
		return name != "" && header.Named(name) != nil
	}
	looksLong := (itemOption.Given(s.call) || header.Usual(source.Items) != nil) &&
		(scoreOption.Given(s.call) || header.Usual(source.Scores) != nil)
	if !looksLong {
		s.recall(layoutOption.Spec)
	}
	named := []option.Spec{personOption.Spec, raterOption.Spec}
	switch {
	case layoutOption.Get(s.Values) == long:
		named = append(named, itemOption.Spec, scoreOption.Spec)
	case !columnsOption.Given(s.call):
		s.recall(columnsOption.Spec, ignoreOption.Spec)
		matches := func(pattern string) bool { return header.Glob(pattern) != nil }
		if !slices.ContainsFunc(columnsOption.Get(s.Values), matches) {
			s.set(columnsOption.Spec, "")
		}
	}
	for _, spec := range named {
		if has(spec) {
			s.recall(spec)
		}
	}
}

// recallAttempts takes repeats= and order=. Keeping the first or last attempt needs both.
func (s *settings) recallAttempts(from table) {
	order := s.memory.Options[orderOption.Key]
	if order != "" && (from.header.Named(order) != nil || strings.EqualFold(order, "rowid") && from.hasRowID) {
		s.recall(orderOption.Spec, datesOption.Spec)
	}
	if orderOption.Given(s.Values) || s.memory.Options[repeatsOption.Key] == keepAll {
		s.recall(repeatsOption.Spec)
	}
}

// record returns the options that a model fitted to these responses remembers.
func (s *settings) record() map[string]string {
	var record map[string]string
	for _, spec := range Options() {
		// Weights describe one sample, and not how answers are written.
		forgotten := spec.Key == countOption.Key || spec.Key == weightOption.Key || spec.Key == readingOption.Key
		if value := spec.Typed(s.Values); value != "" && !forgotten {
			if record == nil {
				record = map[string]string{}
			}
			record[spec.Key] = value
		}
	}
	return record
}
