package statespace

import (
	"os"
	"strconv"
)

func env(n string, d float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(n), 64); err == nil {
		return v
	}
	return d
}

var Charge = env("CH", 1.5)
