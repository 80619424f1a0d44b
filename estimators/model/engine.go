package model

import "github.com/psyql/psyql/estimators/internal/engine"

// Control says when a fit stops.
type Control = engine.Control

// Table holds a number for each row and latent point.
type Table = engine.Table

// NewTable returns a table of zeros.
func NewTable(rows, points int) Table { return engine.NewTable(rows, points) }
