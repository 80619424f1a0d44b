package script

import (
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for command, want := range map[string][]string{
		".import  'my file.csv'\tt ":   {".import", "my file.csv", "t"},
		`.read C:\data\O'Brien.sql`:    {".read", `C:\data\O'Brien.sql`},
		`.report title="Mock exam" ''`: {".report", "title=Mock exam", ""},
		`.print 'it''s' "a 'b'" 'c'd`:  {".print", "it's", "a 'b'", "cd"},
	} {
		if got, err := Words(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v; want %q", command, got, err, want)
		}
	}
	if _, err := Words(`.read "a b`); err == nil || err.Error() != `the quote in "a b is never closed` {
		t.Errorf("an open quote gives %v", err)
	}
}

// Any text survives being quoted, and unquoted it never makes Words panic.
func FuzzWords(f *testing.F) {
	for _, seed := range []string{"", "'", "a b", `x="y`, "''a''", "=''="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		_, _ = Words(word)
		got, err := Words(".c '" + strings.ReplaceAll(word, "'", "''") + "' last")
		if want := []string{".c", word, "last"}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
