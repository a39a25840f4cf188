package job

import (
	"fmt"
	"slices"
)

// CheckLevels checks the levels of bands, given in percent.
func CheckLevels(levels []float64) error {
	for i, level := range levels {
		if level <= 1 || level >= 100 || slices.Contains(levels[:i], level) {
			return fmt.Errorf("level %g: give distinct percentages above 1 and below 100, such as 80,95", level)
		}
	}
	return nil
}
