package report

type unusualPupil struct{ *person }

func (w *writer) findUnusual(r *results) ([]unusualPupil, error) { return nil, nil }
func (p *classPage) addUnusual()                                 {}
