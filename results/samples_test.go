package results

import (
	"reflect"
	"strings"
	"testing"
)

func storedSamples(t testing.TB) ([]Measurement, string) {
	t.Helper()
	want := []Measurement{
		{Point: Point{Suite: "rma", Bench: "put", Sync: "lock", Ranks: 2, Bytes: 8}, Extras: Extras{FloorLineUS: 0.045}, Launch: 1, SamplesUS: []float64{1.5, 1.5, 2}},
		{Point: Point{Suite: "coll", Bench: "barrier", Auto: Yes, Ranks: 2}, Launch: 1, SamplesUS: []float64{0.25}},
		{Point: Point{Suite: "coll", Bench: "barrier", Auto: Yes, Ranks: 2}, Launch: 2, SamplesUS: []float64{0.25}},
	}
	var text strings.Builder
	if err := WriteSamples(&text, want); err != nil {
		t.Fatal(err)
	}
	return want, text.String()
}

func TestSamplesReadBack(t *testing.T) {
	want, text := storedSamples(t)
	resaved := "My run\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(strings.ToUpper(text))
	for _, text := range []string{text, resaved} {
		if got, err := ReadSamples(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v from\n%s", got, err, text)
		}
	}
	for cause, text := range map[string]string{
		"line 6: format_version": text[:len(text)-3],
		"line 4: time_us":        strings.Replace(text, "2.00000", "0", 1),
		"found no rows":          "a,b\n1,2\n",
	} {
		if _, err := ReadSamples(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func FuzzReadSamples(f *testing.F) {
	_, text := storedSamples(f)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text string) {
		measurements, _ := ReadSamples(strings.NewReader(text))
		for _, m := range measurements {
			if median(m.SamplesUS) <= 0 {
				t.Errorf("accepted %+v", m)
			}
		}
	})
}
