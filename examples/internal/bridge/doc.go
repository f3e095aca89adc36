// Package bridge is the Go half of an example's page: it offers functions to JavaScript.
// The other half is load in site/shared/page.js.
//
// Arguments and results cross as JSON, so each side keeps its own plain types. It is empty outside
// js/wasm.
package bridge
