package doorbell

import (
	"crypto/rand"
	"testing"
)

func newAddress(*testing.T) string { return Address(rand.Text()) }
