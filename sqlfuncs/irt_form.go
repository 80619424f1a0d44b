package sqlfuncs

import (
	"fmt"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/function"
	"github.com/psyql/psyql/sqlfuncs/internal/option"
)

var irtFormHandle = option.NewText("from", "ITEMS",
	"The form's items, as a table, a query or a JSON array; by default all of the model's.")

// irtForm is the items that an option lists. They are read before the model is, on the connection's thread.
type irtForm struct {
	key string
	ids []response.ID // nil if the option is not given
}

func readIRTForm(c *function.Call, list option.Handle[string]) (irtForm, error) {
	ids, err := irtItemList(c, list)
	if err == nil && ids != nil && len(ids) == 0 {
		err = fmt.Errorf("%s=: the form has no items", list.Key)
	}
	return irtForm{key: list.Key, ids: ids}, err
}

// given returns the items' positions in a model, or nil if the option is not given.
func (f irtForm) given(m *irt.Model) ([]int, error) {
	if f.ids == nil {
		return nil, nil
	}
	items, err := m.Catalog().Select(f.ids)
	if err != nil {
		return nil, fmt.Errorf("%s=: %w", f.key, err)
	}
	return items, nil
}

// orAll is [irtForm.given] with every item that has parameters as the default.
func (f irtForm) orAll(m *irt.Model) ([]int, error) {
	if f.ids == nil {
		return m.Catalog().Usable(), nil
	}
	return f.given(m)
}

// withIRTForm reads a model, the first argument, and the form that from= lists, and then runs task on them.
func withIRTForm[T any](c *function.Call, task func(m *irt.Model, items []int) (T, error)) (nothing T, _ error) {
	form, err := readIRTForm(c, irtFormHandle)
	if err != nil {
		return nothing, err
	}
	return withModel(c, func(m *irt.Model) (T, error) {
		items, err := form.orAll(m)
		if err != nil {
			return nothing, err
		}
		return task(m, items)
	})
}

// byTotal is a row about one total.
type byTotal[T any] struct {
	total int
	value *T
}

func totalRows[T any](values []T) function.Rows[byTotal[T]] {
	at := func(total, _ int) byTotal[T] { return byTotal[T]{total, &values[total]} }
	return function.Rows[byTotal[T]]{Outer: len(values), Inner: 1, At: at}
}

func rawTotalColumn[T any]() function.Field[byTotal[T]] {
	total := func(r byTotal[T]) int { return r.total }
	return intColumn("total", "The sum of the scores on the form, each counted from 0.", total).Key(function.Outer)
}
