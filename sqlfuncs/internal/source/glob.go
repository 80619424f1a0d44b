package source

import (
	"path"
	"strings"
)

// To path.Match the two slashes are special, and to GLOB they are not.
var (
	hideSlashes  = strings.NewReplacer("/", "\x00", `\`, "\x01")
	hideBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)
)

// Glob returns the names that a pattern matches, as SQL's GLOB would but in any
// case. A name matches itself alone. Brackets stand for themselves if some name
// has them so, as in *[Score], and otherwise for a set of characters.
func (h Header) Glob(pattern string) (found []int) {
	normal := func(text string) string { return hideSlashes.Replace(strings.ToLower(strings.TrimSpace(text))) }
	pattern = normal(pattern)
	for _, matches := range []func(name string) (bool, error){
		func(name string) (bool, error) { return name == pattern, nil },
		func(name string) (bool, error) { return path.Match(hideBrackets.Replace(pattern), name) },
		func(name string) (bool, error) { return path.Match(pattern, name) },
	} {
		for i, name := range h {
			if matched, _ := matches(normal(name)); matched { // a malformed pattern matches nothing
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// Pattern returns a pattern that matches a name and can stand in a list of them.
func Pattern(name string) string { return strings.ReplaceAll(strings.TrimSpace(name), ",", "?") }
