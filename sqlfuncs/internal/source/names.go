package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Quote returns a name as an SQL identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var qualified = sync.OnceValue(func() *regexp.Regexp {
	const part = "(\"(?:[^\"]|\"\")*\"|`[^`]*`|\\[[^]]*]|[^.\"`[][^.]*)"
	return regexp.MustCompile(`^(?:` + part + `\.)?` + part + `$`)
})

// names returns the readings of a text as a name: whole, then as SQL writes one.
func names(text string) [][]string {
	all := [][]string{{text}}
	text = strings.TrimSpace(text)
	if text != all[0][0] {
		all = append(all, []string{text})
	}
	if !strings.ContainsAny(text, ".\"`[") {
		return all
	}
	if match := qualified().FindStringSubmatch(text); match != nil {
		parts := slices.DeleteFunc(match[1:], func(part string) bool { return part == "" })
		for i, part := range parts {
			if strings.IndexByte("\"`[", part[0]) >= 0 {
				parts[i] = strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
			}
		}
		all = append(all, parts)
	}
	if schema, name, found := strings.Cut(text, "."); found {
		all = append(all, []string{schema, name})
	}
	return all
}
