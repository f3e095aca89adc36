// Package ledger is the record of one match at one peer.
package ledger
