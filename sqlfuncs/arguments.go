package sqlfuncs

import (
	"slices"

	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
	"github.com/psyql/psyql/sqlfuncs/internal/reader"
)

var (
	responsesArgument = function.Argument{
		Name: "responses",
		Help: `A table, a view, one read-only query, or one person's answers as JSON, such as {"q1": 1} ` +
			`or [{"item": "q1", "score": 1}].`,
	}
	qmatrixArgument = function.Argument{
		Name: "qmatrix",
		Help: "The attributes that each item needs: a wide or long table, view or query, or a diagnosis model.",
	}
	modelArgument = function.Argument{
		Name: "model",
		Help: "A fit's JSON, a name in psyql_models, or a table, view or query of item parameters.",
	}

	responsesAndModel = []function.Argument{responsesArgument, modelArgument}
)

// ReadingOptions lists the options of every function that reads responses.
func ReadingOptions() []function.Option { return readingOptions() }

// readingOptions are a function's own options, then those of every reader of responses.
func readingOptions(own ...option.Spec) []option.Spec {
	return slices.Concat(own, reader.Options(), resourceOptions)
}

var resourceOptions = []option.Spec{option.Threads.Spec, option.MaxMemory.Spec}

// The options of a function that takes responses and a model of one family, or of either.
func irtOptions(own ...option.Spec) []option.Spec {
	return readingOptions(slices.Concat(own, normalOptions, []option.Spec{personGroupHandle.Spec})...)
}

func cdmOptions(own ...option.Spec) []option.Spec {
	return readingOptions(append(own, classesOption)...)
}

func eitherOptions(own ...option.Spec) []option.Spec {
	return irtOptions(append(own, classesOption)...)
}
