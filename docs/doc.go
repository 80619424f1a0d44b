// Package docs holds the manual, and the tests that run its examples and keep its reference up to date.
package docs

//go:generate go test . -update
