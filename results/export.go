package results

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// WriteJSON writes the records as objects with the CSV's columns, less those that do not apply.
func WriteJSON(w io.Writer, records []Record) error {
	objects := make([]map[string]any, len(records))
	for i := range records {
		objects[i] = map[string]any{}
		for _, c := range columns {
			if value, ok := c.Number(&records[i]); ok && c.Role == Figure {
				objects[i][c.Name] = roundDigits(value, csvDigits)
			} else if ok {
				objects[i][c.Name] = value
			} else if text := c.Text(&records[i]); text != "" {
				objects[i][c.Name] = text
			}
		}
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(struct {
		FormatVersion int              `json:"format_version"`
		Records       []map[string]any `json:"records"`
	}{FormatVersion, objects})
}

// WriteBenchstat writes Go's benchmark format: a line for each launch of a point,
// or one for its record if the measurements do not have it.
func WriteBenchstat(w io.Writer, records []Record, measurements []Measurement) error {
	launches := map[string][]float64{}
	for _, m := range measurements {
		name := benchstatName(&Record{Point: m.Point})
		launches[name] = append(launches[name], median(m.SamplesUS))
	}
	out := bufio.NewWriter(w)
	for i := range records {
		r, name := &records[i], benchstatName(&records[i])
		times := launches[name]
		if times == nil {
			times = []float64{r.MedianUS}
		}
		for _, us := range times {
			fmt.Fprintf(out, "%s\t1\t%s ns/op", name, benchstatNumber(us*1e3))
			if r.MBPerS > 0 {
				fmt.Fprintf(out, "\t%s MB/s", benchstatNumber(r.MBPerS*r.MedianUS/us))
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}

// benchstatName gives each axis a key of its own, as in BenchmarkP2p_latency/ranks=2/bytes=8.
func benchstatName(r *Record) string {
	subject := identifier(r.Suite + "_" + r.Bench)
	name := "Benchmark" + strings.ToUpper(subject[:1]) + subject[1:]
	for _, c := range axes {
		if value := c.key(r); value != "" && c.Role != Subject {
			name += "/" + c.Name + "=" + identifier(value)
		}
	}
	return name
}

func benchstatNumber(value float64) string {
	return strconv.FormatFloat(roundDigits(value, csvDigits), 'f', -1, 64)
}
