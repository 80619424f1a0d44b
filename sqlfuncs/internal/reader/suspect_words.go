package reader

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/psyql/psyql/estimators/response"
)

// ErrNotScores is in the error for answers that are words, and so need a key.
var ErrNotScores = errors.New("the answers are not scores")

// checkWords fails if a cell holds neither a mark nor a declared code.
func (s *scaler) checkWords() error {
	var first *fault
	spellings := map[string]string{} // by code
	wordCells := 0.0
	for item, d := range s.scorer.dictionaries {
		counts := s.data.Tallies[item].Scores
		for i, e := range d.entries {
			symbol := firstEntry + i
			if symbol >= len(counts) || counts[symbol] == 0 || !math.IsNaN(e.mark) {
				continue
			}
			if first == nil {
				first = s.about(item, symbol, " is not a number")
			}
			wordCells += counts[symbol]
			if _, seen := spellings[code(e.value)]; !seen {
				spellings[code(e.value)] = tidy(e.value.Text)
			}
		}
		leftOut := s.request.Purpose == ToScore && s.request.Model.Catalog().Find(s.data.Items[item]) < 0
		if first == nil && len(counts) > overflow && counts[overflow] > 0 && !leftOut {
			return fmt.Errorf("item %s has more than %d different scores; round them in a query, "+
				"or check that the column holds scores", s.data.Items[item], len(d.entries))
		}
	}
	if first == nil {
		return nil
	}
	return s.explainWords(first, slices.Sorted(maps.Values(spellings)), wordCells/float64(s.data.Cells))
}

// A few odd words among many scores are notes such as "ill". More of them are answers.
const mostNotes, mostNoteShare = 3, 0.2

// explainWords adds to an error the options that give all the words a meaning. Share is theirs of the cells.
func (s *scaler) explainWords(f *fault, spellings []string, share float64) error {
	var right, wrong, skips, missing, unknown []string
	for _, word := range spellings {
		switch {
		case word == "" || strings.Contains(word, ","):
			unknown = append(unknown, word)
			share = 1 // no option can name it
		case saysRight(word):
			right = append(right, word)
		case saysWrong(word):
			wrong = append(wrong, word)
		case strings.HasSuffix(word, "%"):
			return f.advise("a percentage does not say of how many marks; make numbers of them in a query, " +
				"as with rtrim(COLUMN, '%') / 100.0").because(ErrNotScores)
		case strings.ContainsAny(word, "123456789"):
			// It may hold a real mark, which missing= would delete.
			return f.advise("correct it, or give such values numbers in a query; raw answers need key=TABLE").
				because(ErrNotScores)
		case isDash(word):
			skips = append(skips, word)
		case absenceWords.has(word):
			missing = append(missing, word)
		default:
			unknown = append(unknown, word)
		}
	}
	// Beside words for right, any other word may be one for wrong or for partly right.
	graded := right != nil || rightOption.Given(s.Values)
	if unknown != nil && (len(unknown) > mostNotes || share > mostNoteShare || graded) {
		return f.because(ErrNotScores).advise("raw answers need key=TABLE; name other words with right=, " +
			"wrong= or missing=, " +
			"or give them numbers in a query")
	}
	if !graded && share <= mostNoteShare {
		// A stray x among numbers is no word for wrong.
		unknown = append(unknown, wrong...)
		wrong = nil
	}
	missing = append(missing, unknown...)
	if right != nil {
		f = f.mend(right[0]+" means right", extended(rightOption.Key, rightOption.Get(s.Values), right...))
	}
	if wrong != nil {
		f = f.mend(wrong[0] + " means wrong")
	}
	if lowestOption.Get(s.Values) != 0 || s.lacksZero() && !graded && wrong == nil && s.hasMarkAbove(1) {
		// A rating that is left out is not the lowest rating.
		missing = append(missing, skips...)
		skips = nil
	}
	if skips != nil {
		f = f.mend(skips[0] + " is a skipped item that earns nothing")
		f = f.advise("missing= in place of wrong= leaves a skipped item out")
	}
	if wrong != nil || skips != nil {
		f = f.mend("", extended(wrongOption.Key, wrongOption.Get(s.Values), append(wrong, skips...)...))
	}
	if missing != nil {
		f = f.mend(missing[0]+" means not given",
			extended(missingOption.Key, missingOption.Get(s.Values), missing...))
	}
	return f
}

// lacksZero reports whether nobody has the lowest code on any item.
func (s *scaler) lacksZero() bool {
	return !slices.ContainsFunc(s.data.Tallies, func(t response.Tally) bool {
		return t.Scores != nil && t.Scores[0] > 0
	})
}

func (s *scaler) hasMarkAbove(mark int) bool {
	return slices.ContainsFunc(s.data.Tallies, func(t response.Tally) bool {
		above := t.Scores[min(mark+1, len(t.Scores)):min(wholeMarks, len(t.Scores))]
		return slices.ContainsFunc(above, func(n float64) bool { return n > 0 })
	})
}
