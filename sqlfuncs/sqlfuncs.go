// Package sqlfuncs declares psyql's SQL functions. Each declaration holds the
// name, arguments, options, columns and help, and a few lines that join the
// readers to the estimators. To add a function, declare it and list it in [All].
package sqlfuncs

import (
	"sync"

	"github.com/psyql/psyql/sqlfuncs/function"
)

// Section is the functions on one subject.
type Section struct {
	Title     string
	Functions []*function.Function
}

func sections() []Section {
	section := func(title string, functions ...*function.Function) Section { return Section{title, functions} }
	return []Section{
		section("Item response models",
			irtFit(),
			irtRaters(),
			irtLink(),
			irtBank(),
			irtDimensions(),
			irtMoments(),
			irtCurves(),
			irtProb(),
			irtInfo(),
		),
		section("Abilities",
			irtEAP(),
			irtScore(),
			irtEAPAggregate(),
			irtEAPErrorAggregate(),
			irtScoreTable(),
			irtEquate(),
			irtAccuracy(),
		),
		section("Comparing groups",
			irtRegress(),
			irtPlausible(),
		),
		section("Diagnosis models",
			dinaFit(),
			gdinaFit(),
			gdinaCalibrate(),
			cdmBank(),
		),
		section("Mastery",
			cdmMastery(),
			cdmClassify(),
			cdmClasses(),
			cdmAttributes(),
			cdmAccuracy(),
			cdmValidate(),
		),
		section("Learning over time",
			ktFit(),
			ktBank(),
			ktSkills(),
			ktTrace(),
			ktMastery(),
		),
		section("Adaptive testing and simulation",
			psyqlNext(),
			psyqlPredict(),
			psyqlEvaluate(),
			psyqlSimulate(),
		),
		section("Fit and the report",
			psyqlItemFit(),
			psyqlModelFit(),
			psyqlPersonFit(),
			psyqlPairs(),
			psyqlReport(),
		),
		section("Classical analysis",
			cttItems(),
			cttTest(),
			cttOptions(),
			difMH(),
			difLogistic(),
		),
		section("Stored models and help",
			psyqlInit(),
			psyqlVersion(),
			psyqlHelp(),
		),
	}
}

var (
	declare  sync.Once
	declared []Section
	all      []*function.Function
)

// Sections returns every function, by subject.
func Sections() []Section {
	declare.Do(func() {
		declared = sections()
		for _, section := range declared {
			all = append(all, section.Functions...)
		}
	})
	return declared
}

// All returns every function.
func All() []*function.Function {
	Sections()
	return all
}
