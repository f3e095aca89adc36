package main

import (
	"testing"

	"github.com/framelock-go/framelock/rollback"
)

func TestSync(t *testing.T) { rollback.SyncTest(t, game) }
