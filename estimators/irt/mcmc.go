package irt

import "github.com/psyql/psyql/estimators/response"

type Sampling struct{ Chains, Draws, Warmup int }

func checkSampling(*response.Data, FitOptions) error { return nil }
func (f *fit) sample([]float64) (*Model, error)      { panic("x") }
