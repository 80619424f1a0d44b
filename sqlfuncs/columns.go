package sqlfuncs

import (
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/host"
)

// The kinds of column. Each takes the way to get its value from a row R.

func realColumn[R any, T ~float64](name, help string, get func(R) T) function.Field[R] {
	return function.NewField(name, function.Real, help, func(row R) host.Value { return host.Real(get(row)) })
}

func intColumn[R any](name, help string, get func(R) int) function.Field[R] {
	return function.NewField(name, function.Integer, help, func(row R) host.Value { return host.Int(get(row)) })
}

func textColumn[R any, T ~string](name, help string, get func(R) T) function.Field[R] {
	return function.NewField(name, function.Text, help, func(row R) host.Value { return host.Text(get(row)) })
}

func arrayColumn[R any, T ~string | ~float64](name, help string, get func(R) []T) function.Field[R] {
	return function.NewField(name, function.Text, help, func(row R) host.Value { return host.Array(get(row)) })
}

func personColumn[R any](get func(R) response.ID) function.Field[R] {
	return function.NewField("person", function.ID, "The person's id, as it went in.", get).Key(function.Outer)
}

func itemColumn[R any](get func(R) response.ID) function.Field[R] {
	return function.NewField("item", function.ID, "The item's id, as it went in.", get).Key(function.Outer)
}

func flagsColumn[R any](get func(R) response.Flags) function.Field[R] {
	return function.NewField("flags", function.Text, "NULL, or warnings separated by commas.", func(row R) host.Value {
		return host.Flags(get(row))
	})
}

func codesColumn[R any](get func(R) host.Value) function.Field[R] {
	return function.NewField("codes", function.Text,
		"What the item's marks stand for, as a JSON object: options such as lowest=, and the mark of each score.", get)
}
