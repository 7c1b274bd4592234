package results

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// No time, size or rate lies outside these bounds; what does would break a log axis.
const (
	smallestNumber = 1e-9
	largestNumber  = 1e15
)

// numberStyle is one way to write numbers: 1,234.5 or 1.234,5.
type numberStyle struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer
}

var (
	decimalPoint = newNumberStyle(".", ",")
	decimalComma = newNumberStyle(",", ".")
)

func newNumberStyle(decimal, thousands string) numberStyle {
	grouped := `[1-9]\d{0,2}([` + thousands + " '’\u00a0\u202f" + `]\d{3})+`
	fraction := `([` + decimal + `]\d*)?`
	return numberStyle{
		regexp.MustCompile(`^\+?(\d*` + fraction + `([eE][-+]?\d+)?|` + grouped + fraction + `)$`),
		strings.NewReplacer(decimal, ".", thousands, "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
	}
}

func (s numberStyle) parse(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(s.plain.Replace(cell), 64)
	return value, err == nil && inRange(value) && s.pattern.MatchString(cell)
}

func inRange(value float64) bool {
	return value == 0 || (value >= smallestNumber && value <= largestNumber)
}

// numberKind is empty for a column of text.
func (c *Column) numberKind() string {
	switch c.field(&Record{}).(type) {
	case *int:
		return "whole number"
	case *float64, **float64:
		return "number"
	}
	return ""
}

func (c *Column) parseNumber(cell string, style numberStyle) (float64, bool) {
	if strings.HasSuffix(c.Name, "_percent") {
		cell = strings.TrimSpace(strings.TrimSuffix(cell, "%"))
	}
	value, ok := style.parse(cell)
	_, whole := c.field(&Record{}).(*int)
	return value, ok && (!whole || value == math.Trunc(value))
}

// numberStyle finds the file's decimal mark from the first cell that can be read
// in one way only. A file with no such cell is refused if the mark matters,
// unless it is written as we write it.
func (s *sheet) numberStyle(known []*Column) (numberStyle, error) {
	finder := styleFinder{separator: s.separator}
	for _, row := range s.rows {
		for i, cell := range row.cells[:min(len(row.cells), len(known))] {
			if known[i] == nil || known[i].numberKind() == "" {
				continue
			}
			if style, ok := finder.decide(cell, fmt.Sprintf("line %d: %s: ", row.line, known[i].Name), known[i].parseNumber); ok {
				return style, nil
			}
		}
	}
	return decimalPoint, finder.doubt
}

// styleFinder looks at cells until one shows the decimal mark.
type styleFinder struct {
	separator rune
	doubt     error // about the first cell that can be read in two ways
}

func (f *styleFinder) decide(cell, where string, parse func(string, numberStyle) (float64, bool)) (numberStyle, bool) {
	if !strings.ContainsAny(cell, ".,") {
		return decimalPoint, false
	}
	cell = strings.TrimSpace(cell)
	byPoint, pointFits := parse(cell, decimalPoint)
	byComma, commaFits := parse(cell, decimalComma)
	switch {
	case commaFits && !pointFits:
		return decimalComma, true
	case pointFits && commaFits && f.doubt == nil && (f.separator != ',' || strings.Contains(cell, ",")):
		f.doubt = fmt.Errorf("%s%q may mean %v or %v; save the file with commas between cells, decimal points and no thousands separators",
			where, cell, byPoint, byComma)
	}
	return decimalPoint, pointFits && !commaFits
}
