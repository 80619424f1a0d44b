package engine

// OuterPart is one worker's share of an [Outer], for a caller that works out the vectors itself.
type OuterPart struct{ part outerPart }

// NewOuterPart returns an empty share of a sum.
func NewOuterPart(sum Outer) OuterPart { return OuterPart{sum.part()} }

// Add takes the vector that has the values at the parameters. For [Blocks], those of a block stand together and in
// order.
func (o OuterPart) Add(parameters []uint32, values []float32) { o.part.add(parameters, values) }

// Commit moves what has been added into the whole sum. One worker may call it at a time.
func (o OuterPart) Commit() { o.part.commit() }
