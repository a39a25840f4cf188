package chart

import (
	"image/color"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Color is a colour of Okabe and Ito's palette, which colour-blind readers can tell apart, or a neutral.
type Color int

// With Auto, the nth line of a panel takes Series(n), and so do its nth band, points and stems.
const (
	Auto Color = iota
	Blue
	Orange
	Green
	Purple
	Sky
	Red
	Black
	Grey
)

// Series returns the colour of the nth of several series, counted from 0.
func Series(n int) Color {
	return Blue + Color(n)%Grey
}

var palette = [...]color.NRGBA{
	Blue:   {R: 0x00, G: 0x72, B: 0xB2},
	Orange: {R: 0xE6, G: 0x9F, B: 0x00},
	Green:  {R: 0x00, G: 0x9E, B: 0x73},
	Purple: {R: 0xCC, G: 0x79, B: 0xA7},
	Sky:    {R: 0x56, G: 0xB4, B: 0xE9},
	Red:    {R: 0xD5, G: 0x5E, B: 0x00},
	Black:  {R: 0x22, G: 0x22, B: 0x22},
	Grey:   {R: 0x80, G: 0x80, B: 0x80},
}

func (c Color) ink(opacity float64) color.Color {
	ink := palette[c]
	ink.A = uint8(255 * opacity)
	return ink
}

func lettering(size vg.Length) text.Style {
	return text.Style{
		Color:   Black.ink(1),
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

func heading(size vg.Length) text.Style {
	style := lettering(size)
	style.Font.Weight = xfont.WeightBold
	return style
}

// fitText makes one line of s, without the control characters that XML forbids, and shortens it to width.
func fitText(s string, style text.Style, width vg.Length) string {
	const longest = 300 // more letters than a figure's width holds
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, s))
	s = string(letters)
	for n := min(len(letters), longest); n > 0 && style.Width(s) > width; n-- {
		s = string(letters[:n-1]) + "…"
	}
	return s
}
