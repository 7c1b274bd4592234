package results

import (
	"reflect"
	"strings"
	"testing"
)

func csvOf(t testing.TB, records []Record) string {
	t.Helper()
	var text strings.Builder
	if err := WriteCSV(&text, records); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// Filling the fields by reflection fails the test for a field that has no column.
func TestEveryFieldSurvivesTheCSV(t *testing.T) {
	var r Record
	for i, field := range reflect.VisibleFields(reflect.TypeFor[Record]()) {
		switch v := reflect.ValueOf(&r).Elem().FieldByIndex(field.Index).Addr().Interface().(type) {
		case *string:
			*v = "=a,\"b\"" + strings.ToLower(field.Name)
		case *Flag:
			*v = Yes
		case *int:
			*v = i
		case *float64:
			*v = float64(i) / 8
		case **float64:
			*v = new(0.0)
		}
	}
	r.CILowUS = 0.00123456
	text := csvOf(t, []Record{r})
	if strings.Contains(text, `"=`) {
		t.Errorf("a cell is a formula: %s", text)
	}
	if got, err := ReadCSV(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, []Record{r}) {
		t.Errorf("got %+v, %v; want %+v", got, err, r)
	}
}

func TestColumnsThatDoNotApplyAreEmpty(t *testing.T) {
	text := csvOf(t, []Record{{Point: Point{Suite: "coll", Bench: "barrier"}, MedianUS: 0.002}})
	_, row, _ := strings.Cut(text, "\n")
	if got := strings.Fields(strings.ReplaceAll(row, ",", " ")); !reflect.DeepEqual(got, []string{"coll", "barrier", "0", "0.00200000", "1"}) {
		t.Errorf("filled cells: %q", got)
	}
}

const header = "suite,bench,bytes,median_us\n"

var resaved = []string{
	header + "rma,put,4096,1234.5\n",
	"\ufeffMy run\r\n\r\nSuite;Bench;Bytes;Median US;notes\r\n;;;;\r\nRMA;Put;4.096;1.234,5;fine\r\n",
	"median_us\tsuite\tbench\tbytes\r1,234.50\trma\tput\t4,096\r",
	header + "\"rma\", put ,\"4,096E+03\",\"1234,5\"\n" + header,
	"\xff\xfe" + strings.Join(strings.Split(header+"rma,put,4096,1234.5\n", ""), "\x00") + "\x00",
}

func TestReadsWhatSpreadsheetsSave(t *testing.T) {
	want := []Record{{Point: Point{Suite: "rma", Bench: "put", Bytes: 4096}, MedianUS: 1234.5}}
	for _, text := range resaved {
		if got, err := ReadCSV(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	const versioned = "suite,bench,bytes,median_us,format_version\n"
	for _, c := range []struct{ text, want string }{
		{"suite,bench,bytes\n", "no header with median_us"},
		{header, "no rows"},
		{header + "rma,put,8,NaN\n", `line 2: median_us: "NaN"`},
		{header + "rma,put,-8,1\n", `line 2: bytes: "-8"`},
		{header + "rma,put,8,\"1,5\"\nrma,put,4.096E+03,1\n", "line 3: bytes"},
		{header + "rma,put,8,0\n", "above zero"},
		{header + "rma,put,8,1,5\n", "5 cells"},
		{header + "rma,\"put,8,1\n", "line 2"},
		{header + "rma,put,8,1\n\nrma,put,8,2\n", "line 4 repeats the point of line 2"},
		{"suite;bench;bytes;median_us\nrma;put;8;1,234\n", "may mean 1234 or 1.234"},
		{"bytes," + header + "8,rma,put,8,1\n", "bytes twice"},
		{versioned + "rma,put,8,1,2\n", "reads version 1"},
		{versioned + "rma,put,8,1", "cut short"},
	} {
		if _, err := ReadCSV(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzReadCSV(f *testing.F) {
	for _, text := range resaved {
		f.Add(text)
	}
	f.Add(csvOf(f, append(allreduce(8, 1, 2, 3), allreduce(16, 2, 1, 1)...)))
	f.Fuzz(func(t *testing.T, text string) {
		records, err := ReadCSV(strings.NewReader(text))
		if err != nil {
			return
		}
		Findings(records)
		tableOf(t, records)
		if again, err := ReadCSV(strings.NewReader(csvOf(t, records))); err != nil || len(again) != len(records) {
			t.Errorf("%d records came back as %d: %v", len(records), len(again), err)
		}
	})
}
