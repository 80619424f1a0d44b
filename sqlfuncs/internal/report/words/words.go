// Package words holds everything that a report says, in each of its languages,
// and the way in which it writes numbers and names.
//
// The files under phrases map an id to its text in every language. {1}, {2}, …
// stand for the arguments. An id that ends in ".one" is the singular, which
// is used where the first argument is the integer 1.
package words

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

// Language is the language of a page.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Languages lists every language, the default first.
var Languages = []Language{English, Chinese}

//go:embed phrases
var files embed.FS

// phrases holds the format for [fmt.Sprintf] of each id and language. It is
// read on first use, so that no host pays for it at its start.
var phrases = sync.OnceValue(func() map[string]map[Language]string {
	all := map[string]map[Language]string{}
	for _, name := range must(fs.Glob(files, "phrases/*.json")) {
		if err := json.Unmarshal(must(files.ReadFile(name)), &all); err != nil {
			panic(err)
		}
	}
	placeholder := regexp.MustCompile(`\{(\d)\}`)
	for _, texts := range all {
		for language, text := range texts {
			texts[language] = placeholder.ReplaceAllString(strings.ReplaceAll(text, "%", "%%"), "%[$1]v")
		}
	}
	return all
})

// must is for the embedded files, which can fail only through a fault in psyql.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Say returns a phrase as plain text. An int among the arguments is written as by [Count].
func (l Language) Say(id string, arguments ...any) string {
	format, listed := phrases()[id][l]
	if !listed {
		panic(fmt.Sprintf("the report has no phrase %q in the language %q", id, l))
	}
	if len(arguments) > 0 && arguments[0] == 1 {
		if singular, listed := phrases()[id+".one"][l]; listed {
			format = singular
		}
	}
	written := make([]any, len(arguments))
	for i, argument := range arguments {
		written[i] = argument
		if n, whole := argument.(int); whole {
			written[i] = Count(n)
		}
	}
	return fmt.Sprintf(format, written...)
}

// Has reports whether there is a phrase of that id.
func Has(id string) bool { return phrases()[id] != nil }

// List joins the first few names, and counts the rest.
func (l Language) List(names []string, most int) string {
	text := strings.Join(names[:min(len(names), most)], l.Say("list.comma"))
	if len(names) > most {
		return l.Say("list.more", text, len(names)-most)
	}
	return text
}

// Sentences joins sentences into a paragraph.
func (l Language) Sentences(sentences ...string) string {
	return strings.Join(sentences, l.Say("list.space"))
}
