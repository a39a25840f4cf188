package cuda

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
)

// The simulators' own tests are in the folder above, beside those of their twins.
func TestThePTXIsThatOfTheSource(t *testing.T) {
	source, errSource := os.ReadFile("device.cu")
	sum, errSum := os.ReadFile("device.sum")
	if errSource != nil || errSum != nil || !strings.HasPrefix(string(sum), fmt.Sprintf("%x", sha256.Sum256(source))) {
		t.Errorf("device.cu has changed; run go generate here (%v, %v)", errSource, errSum)
	}
}
