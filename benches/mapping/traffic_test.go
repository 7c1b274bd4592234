package mapping

import (
	"reflect"
	"strings"
	"testing"
)

var spellings = map[string]string{
	"matrix":             "0,1500,0,7\n20,0,300,0\n0,0,9,4\n0,0,0,0\n",
	"spaces":             "# bytes sent\n0 1.5e+03  0 7\n20 0 300 0\n0 0 0 4\n0 0 0 0",
	"empty diagonal":     ",1500,0,7\n20,,300,0\n0,0,,4\n0,0,0,\n",
	"marked diagonal":    "NaN,1500,0,7\n20,NaN,300,0\n0,0,NaN,4\n0,0,0,NaN\n",
	"top labels":         "0,1,2,3\n0,1500,0,7\n20,0,300,0\n0,0,0,4\n0,0,0,0\n",
	"side labels":        "r1,0,1500,0,7\nr2,20,0,300,0\nr3,0,0,0,4\nr4,0,0,0,0\n",
	"names":              ",d,b,c,a\na,7,1500,0,0\nb,0,0,300,20\nc,4,0,0,0\nd,0,0,0,0\n",
	"pivot table":        "Traffic;;;;;\r\n\r\nfrom/to;0;1;2;3;Total\r\n3;;;;;\r\n0;;1.500,0;;7;1507\r\n1;20;;300;-;320\r\n2;;;;4;4\r\nTotal;20;1500;300;11;1831\r\n",
	"away from the edge": "\ufeff,,,,\n,0,1500,0,7\n,20,0,300,0\n,0,0,0,4\n,0,0,0,0\nmeasured on Monday,,,,\n",
	"pairs":              "0,1,1000\n1,0,520\n1,2,300\n2,3,4\n0,3,7\n",
	"typed pairs":        "My  first run\nfrom, to, bytes\n0, 1, 1520\n# a comment\n1, 2, 300\n2, 3, 4\n0, 3, 7\n",
	"four pairs":         "0,1,1520\n1,2,300\n2,3,4\n0,3,7\n",
	"headed pairs":       "Run 7\nBytes\tSource Rank\tcalls\tDST\n7\t3\t1\t0\n1 520\t0\t1\t1\n\n300\t1\t1\t2\nbytes\tsource rank\tcalls\tdst\n4\t2\t1\t3\n",
}

func TestEverySpellingReadsAlike(t *testing.T) {
	want := graph{{{1, 1520}, {3, 7}}, {{0, 1520}, {2, 300}}, {{1, 300}, {3, 4}}, {{0, 7}, {2, 4}}}
	for name, text := range spellings {
		if got, err := ReadTraffic(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got.graph, want) {
			t.Errorf("%s: read %v, %v", name, got, err)
		}
	}
}

func TestTinyMatrices(t *testing.T) {
	for text, ranks := range map[string]int{
		"0,5\n5,0": 2, ",0,1\n0,0,5\n1,5,0": 2, ",a,b\na,0,5\nb,5,0": 2, "0,1,2\n3,0,4\n0,0,0": 3, "r0,r1,r2\n0,1,2\n3,0,4\n0,0,0": 3,
	} {
		if got, err := ReadTraffic(strings.NewReader(text)); err != nil || got.Ranks() != ranks || got.Bytes() != 10 {
			t.Errorf("%q: read %v, %v", text, got, err)
		}
	}
}

func TestBadTrafficIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "found no traffic",
		"from,to,bytes\n":                    "found no traffic",
		"0,1,5\n1,2,5\n2,0,5":                "may be a matrix of three ranks",
		"0,1,2,3\n4,5,6,7":                   "neither a square matrix",
		"0,1,2,3\n4,0,6,7\n1,1,0,1\n1,1":     "line 4, cell 3: a number is missing",
		"0,1,2,3\n4,0,x,7\n1,1,0,1\n1,1,1,0": `line 2, cell 3: "x" is not a number`,
		",,,\n5,,,\n5,5,,\n5,5,5,\n5,5,5,5":  "a number is missing",
		"from,to,bytes\n0,1,-5":              `line 2: bytes: "-5" is not a number`,
		"from,to,bytes\n0,1,1,500":           "line 2: 4 cells",
		"from,to,bytes\n#REF!,1,5":           `"#REF!" is not a number`,
		"from,to,bytes\n0.5,1,5":             "0.5 is not a rank",
		"from,to,bytes\n0,16384,5":           "limit of 16384 ranks",
		"from;to;bytes\n0;1;1.500":           "may mean 1.5 or 1500",
		"a,b,c\n0,1,5\n1,2,5":                "name the three columns",
		strings.Repeat("1,", 2*MaxRanks):     "limit of 16384 ranks",
		",0,2,5,6\n0,0,1,1,1\n2,1,0,1,1\n5,1,1,0,1\n6,1,1,1,0": "labels skip or repeat",
	} {
		if _, err := ReadTraffic(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzReadTraffic(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		traffic, err := ReadTraffic(strings.NewReader(text))
		if err != nil || traffic.Ranks() > 64 {
			return
		}
		half := (traffic.Ranks() + 1) / 2
		if _, cost := place(t, traffic, Cluster{Slots: []int{half, half}}); !(cost >= 0 && cost <= traffic.Bytes()) {
			t.Errorf("%v of %v bytes cross hosts", cost, traffic.Bytes())
		}
	})
}
