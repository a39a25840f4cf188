package sdk

import (
	"strings"
	"testing"
)

var (
	rateOption  = Float("rate", 0.5, 0, 1, "")
	countOption = Int("count", 3, 1, Unbounded, "")
	trainOption = Bool("train", true, "")
	modeOption  = Choice("mode", "latent", []string{"latent", "noisy"}, "")
)

func TestOptionReadsWhatItWrites(t *testing.T) {
	for _, c := range []struct {
		option     Option
		text, want string
	}{
		{rateOption.Option, "0", "0"},
		{rateOption.Option, "1", "1"},
		{rateOption.Option, "1E-7", "1e-07"},
		{countOption.Option, "1e7", "10000000"},
		{trainOption.Option, "False", "false"},
		{trainOption.Option, "true", "true"},
		{modeOption.Option, "Noisy", "noisy"},
	} {
		setting, err := c.option.Parse(c.text)
		again, errAgain := c.option.Parse(c.want)
		if got := c.option.Format(setting.Value); err != nil || errAgain != nil || got != c.want || again != setting {
			t.Errorf("%s=%s: written as %q, errors %v, %v", c.option.Name, c.text, got, err, errAgain)
		}
	}
}

func TestOptionRefusals(t *testing.T) {
	for _, c := range []struct {
		option     Option
		text, want string
	}{
		{rateOption.Option, "", "not a number"},
		{rateOption.Option, "NaN", "not a number"},
		{rateOption.Option, "-0.1", "least allowed value, 0"},
		{rateOption.Option, "1.1", "greatest allowed value, 1"},
		{countOption.Option, "inf", "not a number"},
		{countOption.Option, "2.5", "not a whole number"},
		{countOption.Option, "1e30", "1e30"},
		{trainOption.Option, "maybe", "neither true nor false"},
		{modeOption.Option, "noisey", "noisy"},
	} {
		if _, err := c.option.Parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s=%s: error %v, want %q", c.option.Name, c.text, err, c.want)
		}
	}
}

func TestLastSettingWinsOverTheDefault(t *testing.T) {
	if rateOption.In(nil) != 0.5 || countOption.In(nil) != 3 || !trainOption.In(nil) ||
		modeOption.In(nil) != "latent" || rateOption.Given(nil) {
		t.Error("the defaults do not apply")
	}
	o := Options{
		rateOption.Set(1),
		countOption.Set(9),
		trainOption.Set(false),
		modeOption.Set("noisy"),
		rateOption.Set(0),
	}
	if rateOption.In(o) != 0 || countOption.In(o) != 9 || trainOption.In(o) || modeOption.In(o) != "noisy" ||
		!rateOption.Given(o) {
		t.Errorf("%v does not apply", o)
	}
}
