// Package project has only tests, which hold the repository to its own rules: imports point down,
// the released API stays, and the docs quote code that compiles.
package project
