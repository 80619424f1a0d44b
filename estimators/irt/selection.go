package irt

// Information shows see each item's Fisher information at some abilities, in the order of items.
func (m *Model) Information(thetas []float64, items []int, see func(item int, information []float64)) {
	m.Curves(thetas).EachInformation(items, see)
}
