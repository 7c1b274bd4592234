package links

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
)

const (
	formatVersion = 1
	maxFileBytes  = 128 << 20
)

// The columns of the CSV. The verdict is for people, and is not read back.
var (
	readColumns = []string{"host_a", "host_b", "mb_per_s", "format_version"}
	header      = []string{"host_a", "host_b", "latency_us", "mb_per_s", "verdict", "format_version"}
)

// WriteCSV writes a row for each link.
func (s *Survey) WriteCSV(w io.Writer) error {
	slowHosts := s.Diagnose().Hosts
	rows := [][]string{header}
	for _, l := range s.Links {
		verdict := "slow link"
		if !s.isSlow(l.Speed) {
			verdict = "ok"
		} else if slices.Contains(slowHosts, l.Pair[0]) || slices.Contains(slowHosts, l.Pair[1]) {
			verdict = "slow host"
		}
		rows = append(rows, []string{
			results.AsText(s.Hosts[l.Pair[0]]), results.AsText(s.Hosts[l.Pair[1]]),
			fmt.Sprintf("%.4f", l.LatencyUS), fmt.Sprintf("%.4f", l.MBPerS), verdict, strconv.Itoa(formatVersion),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// Rates holds the bandwidths that [Survey.WriteCSV] wrote.
type Rates struct {
	Hosts  []string // in order of first appearance
	mbPerS map[[2]string]float64
}

// plainName is how a host is known across lists: in lower case, without a user.
func plainName(host string) string {
	return strings.ToLower(host[strings.LastIndex(host, "@")+1:])
}

func keyOf(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

// ReadRates reads a survey's CSV, also after a spreadsheet has saved it again.
func ReadRates(r io.Reader) (*Rates, error) {
	sheet, err := results.ReadSheet(r, maxFileBytes)
	if err != nil {
		return nil, err
	}
	rates, seen := &Rates{mbPerS: map[[2]string]float64{}}, map[string]bool{}
	var columns []int
	for row, err := range sheet.Rows() {
		if err != nil {
			return nil, err
		}
		if found := findColumns(row); found != nil {
			columns = found
		} else if columns != nil {
			hosts, err := rates.add(sheet, row, columns)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", row.Line, err)
			}
			for _, host := range hosts {
				if !seen[plainName(host)] {
					seen[plainName(host)], rates.Hosts = true, append(rates.Hosts, host)
				}
			}
		}
	}
	if len(rates.Hosts) == 0 {
		return nil, fmt.Errorf("not the output of gobench links: found no rows under a header with %s", strings.Join(readColumns, ", "))
	}
	return rates, nil
}

func findColumns(row results.Row) (columns []int) {
	names := row.Names()
	for _, name := range readColumns {
		if columns = append(columns, slices.Index(names, name)); !slices.Contains(names, name) {
			return nil
		}
	}
	return columns
}

func (r *Rates) add(sheet *results.Sheet, row results.Row, columns []int) (hosts [2]string, err error) {
	if version, err := sheet.Number(row.Cell(columns[3])); err != nil || version != formatVersion {
		return hosts, fmt.Errorf("format_version: this gobench reads version %d, not %.40q", formatVersion, row.Cell(columns[3]))
	}
	for i := range hosts {
		hosts[i] = strings.TrimPrefix(row.Cell(columns[i]), "'")
	}
	key := keyOf(plainName(hosts[0]), plainName(hosts[1]))
	rate, err := sheet.Number(row.Cell(columns[2]))
	switch {
	case err != nil:
		return hosts, fmt.Errorf("mb_per_s: %w", err)
	case rate == 0:
		return hosts, errors.New("mb_per_s must be above zero")
	case key[0] == "" || key[0] == key[1]:
		return hosts, errors.New("a link needs two different hosts")
	case r.mbPerS[key] != 0:
		return hosts, fmt.Errorf("the link between %.80q and %.80q is given twice", hosts[0], hosts[1])
	}
	r.mbPerS[key] = rate
	return hosts, nil
}

// Costs returns the microseconds that a byte takes between each two of the hosts.
func (r *Rates) Costs(hosts []launch.Host) ([][]float64, error) {
	costs := make([][]float64, len(hosts))
	for a := range hosts {
		costs[a] = make([]float64, len(hosts))
		for b := range a {
			rate := r.mbPerS[keyOf(plainName(hosts[a].Name), plainName(hosts[b].Name))]
			if rate == 0 {
				return nil, fmt.Errorf("the link between %s and %s was not measured; the file has the hosts %.200q", hosts[b].Name, hosts[a].Name, strings.Join(r.Hosts, ", "))
			}
			costs[a][b], costs[b][a] = 1/rate, 1/rate
		}
	}
	return costs, nil
}
