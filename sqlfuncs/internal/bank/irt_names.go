package bank

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/psyql/psyql/sqlfuncs/internal/source"
)

const (
	noUpperAsymptote = "psyql's models have none, so fit the items again with model=3pl, " +
		"or leave the column out if it is all 1"
	renameThresholds = "rename the thresholds to one column, as json_array(b1, b2, …) AS steps, " +
		"beside a column model of grm, pcm or gpcm"
)

// foreign lists other programs' names for parameters, which it would be wrong to ignore.
var foreign = []struct {
	names string
	// numbered says that the name has a number, as b1 has.
	numbered bool
	// unless lists psyql's columns beside any of which it is harmless.
	unless string
	advice string
}{
	{names: "g", advice: "rename it to c"},
	{
		names:  "u upper upperasymptote ceiling",
		advice: "it is an upper asymptote; " + noUpperAsymptote + ", and rename the others to a, b and c",
	},
	{
		names: "a slope", numbered: true,
		advice: "rename it to a, and if the table has mirt's intercept d, select -d / a1 AS b",
	},
	{names: "b d", numbered: true, advice: renameThresholds},
	{
		names:    "step threshold thresh tau delta beta cat category extrmt difficulty",
		numbered: true, unless: "steps", advice: renameThresholds,
	},
	{names: "thresholds taus", unless: "steps", advice: "rename it to steps"},
	{
		names:  "a discrimination discrim disc slope alpha dscrmn 区分度",
		unless: "a", advice: "rename it to a",
	},
	{
		names:  "c guess guessing gussng pseudoguessing chance lower lowerasymptote asymptote gamma 猜测 猜测度 猜测系数",
		unless: "c", advice: "rename it to c",
	},
	{
		names:  "b difficulty diff xsi beta delta location threshold measure dffclt 难度",
		unless: "b steps", advice: "rename it to b if it is the ability at which the curve is steepest",
	},
	{
		names: "d intercept easiness", unless: "b steps",
		advice: "it is an intercept, not a difficulty: do not rename it, but select -d / a AS b",
	},
	{names: "scaling scalingconstant scalingfactor metric", unless: "scale", advice: "rename it to scale"},
}

// parameterName takes off a column's name the words that only say that it is a parameter, and its number.
func parameterName(column string) (name string, numbered bool) {
	name = strings.NewReplacer("(", "", ")", "").Replace(source.Bare(column))
	for _, filler := range []string{
		"parameter", "param", "par", "estimate", "est", "value", "hat", "irt", "item", "参数",
	} {
		name = strings.TrimSuffix(strings.TrimPrefix(name, filler), filler)
	}
	stem := strings.TrimRightFunc(name, unicode.IsDigit)
	return stem, stem != name
}

// checkNames fails on a column that looks like a parameter and would be ignored.
func checkNames(s *source.Source) error {
	hasDifficulty := has(s, "b", "steps", "answers")
	for _, f := range foreign {
		if has(s, strings.Fields(f.unless)...) {
			continue
		}
		for _, column := range s.Columns {
			name, numbered := parameterName(column)
			isRead := source.Header{column}.Find(irtColumns...) != nil && (name != "d" || hasDifficulty)
			if !isRead && numbered == f.numbered && slices.Contains(strings.Fields(f.names), name) {
				return fmt.Errorf("%s has the column %s, which is another program's name; %s", s.Name, column, f.advice)
			}
		}
	}
	for _, column := range s.Columns {
		name, _ := parameterName(column)
		switch {
		case name == "d" && source.Bare(column) != "d":
			return fmt.Errorf("%s has the column %s, which may be an upper asymptote or the constant 1.7; "+
				"rename it to d to have it checked, or leave it out", s.Name, column)
		case source.Bare(column) == "location" && has(s, "steps") && !has(s, "b"):
			return fmt.Errorf("%s has the column %s beside steps, which are thresholds on the scale of ability; "+
				"if yours are centred on it, add it to each, and leave it out", s.Name, column)
		}
	}
	if !hasDifficulty {
		return fmt.Errorf("%s is not a table of item parameters: it needs item and b, or attributes with guess and "+
			"slip or with pattern and p; rename its columns, which are %s", s.Name, s.Columns)
	}
	return nil
}
