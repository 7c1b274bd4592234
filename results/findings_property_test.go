package results

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// tableRow holds the records of one size by sync mode. Its methods judge it without the code under test.
type tableRow map[string]Record

func (row tableRow) split() (front, rest []string) {
	best := math.Inf(1)
	for _, r := range row {
		best = min(best, r.MedianUS)
	}
	for _, mode := range syncModes {
		if r, ok := row[mode]; ok && r.MedianUS <= 1.05*best {
			front = append(front, mode)
		} else if ok {
			rest = append(rest, mode)
		}
	}
	return front, rest
}

// gap is the least ratio of medians between the rest and the front, and whether any of their intervals meet.
func (row tableRow) gap() (ratio float64, overlap bool) {
	front, rest := row.split()
	ratio = math.Inf(1)
	for _, a := range front {
		for _, b := range rest {
			ratio, overlap = min(ratio, row[b].MedianUS/row[a].MedianUS), overlap || row[b].CILowUS <= row[a].CIHighUS
		}
	}
	return ratio, overlap
}

// bears reports whether the row bears out a claim about the named modes.
func (row tableRow) bears(claim string, named []string) bool {
	front, rest := row.split()
	_, overlap := row.gap()
	inFront := !slices.ContainsFunc(named, func(mode string) bool { return !slices.Contains(front, mode) })
	return len(row) > 1 && map[string]bool{
		"too noisy to tell": overlap,
		"a tie":             rest == nil,
		"the fastest tie":   !overlap && len(front) > 1,
		"wins":              !overlap && inFront && len(front) == 1,
		"wins or ties":      !overlap && inFront,
		"tie for first":     !overlap && inFront,
	}[claim]
}

var (
	syncModes     = []string{"lock", "flush", "fence", "pscw"}
	modePattern   = regexp.MustCompile(strings.Join(syncModes, "|"))
	clausePattern = regexp.MustCompile(`^(.*?)(too noisy to tell|a tie|wins or ties|wins|tie for first)` +
		`(?: throughout| at (\d+) B| up to (\d+) B| from (\d+) B(?: to (\d+) B)?)?` +
		`(?: \((?:by )?([\d.]+)x(?: to ([\d.]+)x)?(?: ahead of the rest)?\)|, though (.*) clearly behind)?$`)
	countPattern = regexp.MustCompile(`(\w+ )?(too noisy to tell|the fastest tie|wins) at (\d+)`)
)

// randomTable has a row for each size from 1 B. Times drift, so that neighbours are often alike.
func randomTable(random *rand.Rand) (rows []tableRow, records []Record) {
	modes, noise, drift := syncModes[:2+random.IntN(3)], math.Pow(random.Float64(), 3), math.Pow(random.Float64(), 3)
	times := map[string]float64{}
	for _, mode := range modes {
		times[mode] = float64(1+random.IntN(3)) * (1 + 0.08*random.Float64())
	}
	for size := range 1 + random.IntN(9) {
		row := tableRow{}
		for i, mode := range modes {
			times[mode] *= math.Exp(drift * random.NormFloat64())
			if us := times[mode]; i == 0 || size == 0 || random.IntN(20) > 0 {
				row[mode] = Record{Point: Point{Bench: "put", Sync: mode, Bytes: size + 1},
					MedianUS: us, CILowUS: us / (1 + noise*random.Float64()), CIHighUS: us * (1 + 3*noise*random.Float64())}
				records = append(records, row[mode])
			}
		}
		rows = append(rows, row)
	}
	return rows, records
}

// firstNumber reads the first of the texts that is not empty.
func firstNumber(otherwise float64, texts ...string) float64 {
	for _, text := range texts {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return otherwise
}

func clauseIsTrue(clause string, rows []tableRow) bool {
	m := clausePattern.FindStringSubmatch(clause)
	if m == nil {
		return false
	}
	named, least, most := modePattern.FindAllString(m[1], -1), firstNumber(0, m[7]), firstNumber(0, m[8], m[7])
	for _, row := range rows[int(firstNumber(1, m[3], m[5]))-1 : int(firstNumber(float64(len(rows)), m[3], m[4], m[6]))] {
		const rounding = 1.05
		front, _ := row.split()
		ratio, _ := row.gap()
		if !row.bears(m[2], named) || least > 0 && (!slices.Equal(front, named) || ratio < least/rounding || ratio > most*rounding) {
			return false
		}
		for _, loser := range modePattern.FindAllString(m[9], -1) {
			if slices.Contains(front, loser) || !slices.ContainsFunc(front, func(mode string) bool { return row[mode].CIHighUS < row[loser].CILowUS }) {
				return false
			}
		}
	}
	return true
}

func countsAreTrue(account string, rows []tableRow) bool {
	total := 0
	for _, m := range countPattern.FindAllStringSubmatch(account, -1) {
		count := len(filter(rows, func(row tableRow) bool { return row.bears(m[2], modePattern.FindAllString(m[1], -1)) }))
		if total += count; strconv.Itoa(count) != m[3] {
			return false
		}
	}
	return strings.HasPrefix(account, "of "+strconv.Itoa(total)+" points, ")
}

func TestEverySentenceIsTrueOfItsTable(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(2000) {
		rows, records := randomTable(rand.New(rand.NewPCG(seed, 7)))
		sentence := Findings(records)[0]
		all.WriteString(sentence)
		_, account, _ := strings.Cut(strings.TrimSuffix(sentence, "."), ": ")
		for clause := range strings.SplitSeq(account, "; ") {
			if !clauseIsTrue(clause, rows) && !countsAreTrue(clause, rows) {
				t.Fatalf("seed %d: %q is not true of\n%s%+v", seed, clause, tableOf(t, records), rows)
			}
		}
	}
	for _, kind := range []string{"a tie", "wins or ties", "ahead of the rest", "(by ", "clearly behind", "points, "} {
		if !strings.Contains(all.String(), kind) {
			t.Errorf("no sentence said %q", kind)
		}
	}
}
