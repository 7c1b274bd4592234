package results

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	csvDigits     = 6
	displayDigits = 3
)

// formatDigits writes a number with that many significant digits, or with all
// of its whole digits if those are more, and never with an exponent.
func formatDigits(value float64, digits int) string {
	if value == 0 {
		return "0"
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(roundDigits(value, digits)))))
	return strconv.FormatFloat(value, 'f', max(0, digits-1-magnitude), 64)
}

func roundDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return rounded
}

// FormatBytes writes a size exactly, in the largest unit that divides it:
// "8 B", "4 KiB", "4097 B", "400 MB".
func FormatBytes(size int) string {
	units := []struct {
		size int
		name string
	}{
		{humanize.GiByte, "GiB"}, {humanize.GByte, "GB"},
		{humanize.MiByte, "MiB"}, {humanize.MByte, "MB"}, {humanize.KiByte, "KiB"},
	}
	for _, unit := range units {
		if size > 0 && size%unit.size == 0 {
			return strconv.Itoa(size/unit.size) + " " + unit.name
		}
	}
	return strconv.Itoa(size) + " B"
}

// FormatTime writes microseconds to three digits in a fitting unit: "45.0 ns".
func FormatTime(us float64) string {
	return formatScaled(us*1e3, "ns", "µs", "ms", "s")
}

// FormatRate writes MB/s to three digits in a fitting unit: "12.3 GB/s".
func FormatRate(mbPerS float64) string {
	return formatScaled(mbPerS*1e3, "kB/s", "MB/s", "GB/s", "TB/s")
}

// formatScaled takes a value in the first unit; each unit is 1000 of the last.
func formatScaled(value float64, units ...string) string {
	value = roundDigits(value, displayDigits)
	for value >= 1000 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	return formatDigits(value, displayDigits) + " " + units[0]
}

// formatRatio writes how many times slower or faster something is: "1.4x", "12x".
func formatRatio(ratio float64) string {
	return formatDigits(ratio, 2) + "x"
}

// joinWords lists words as prose: "a, b and c".
func joinWords(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
