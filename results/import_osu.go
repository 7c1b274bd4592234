package results

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	osuTitle    = regexp.MustCompile(`(?i)# ?OSU (.{1,100}?) Test\b`)
	ownOSUTitle = regexp.MustCompile(`(?i)# ?gobench (osu_\w+): (\d+) ranks?`)
	// osuCommand is a launcher's command line, as a job script echoes it.
	osuCommand     = regexp.MustCompile(`\b(?:mpirun|mpiexec|srun)\b.*? (?:--?np?|--ntasks)[ =]?(\d+) .*\b(osu_\w+)`)
	osuAccelerator = regexp.MustCompile(`(?i)-(cuda|rocm|openacc|sycl|managed)\b`)
	osuPlaces      = regexp.MustCompile(`(?i)^# ?(?:send buffer|rank 0 memory) on ([a-z]{1,9}) .* on ([a-z]{1,9}) `)
	osuPairs       = regexp.MustCompile(`(?i)^# ?\[ pairs: (\d{1,9}) \](?: \[ window size: (\d+) \])?`)
	osuSetting     = regexp.MustCompile(`(?i)^# ?(window creation|synchronization|datatype): (\S{1,50}?)\.?$`)
	osuHeader      = regexp.MustCompile(`(?i)^(# ?(size\b|avg latency)|(# ?)?overall\(us\))`)
	// A heading of several words ends in its unit.
	osuHeading = regexp.MustCompile(`(?i)(transmit )?size|iterations|validation|mb/s|messages/s|[a-z][^()]*\([^()]*\)`)
)

// osuState is what the lines above a table have said.
type osuState struct {
	active  bool
	program OSUProgram
	point   Point
	variant string   // a datatype other than the program's first in this file
	command []string // osuCommand's match, until a title uses it

	datatypes map[string]string // each program's first
	unranked  map[string]int    // tables without a rank count, by program
}

// readOSU reports whether the line is one of OSU's, other than a row.
func (in *importer) readOSU(line string) bool {
	if !strings.Contains(line, "#") && !strings.Contains(line, "osu_") && !strings.Contains(line, "(") {
		return false
	}
	o := &in.osu
	if m := osuTitle.FindStringSubmatch(line); m != nil {
		in.beginOSU(osuProgramTitled(osuAccelerator.ReplaceAllString(m[1], "")), 0)
		if osuAccelerator.MatchString(m[1]) {
			o.point.Buffers = "device"
		}
		return true
	}
	if m := ownOSUTitle.FindStringSubmatch(line); m != nil {
		program, known := FindOSUProgram(strings.ToLower(m[1]))
		if !known {
			program = osuProgramTitled(m[1])
		}
		in.beginOSU(program, wholeNumber(m[2]))
		return true
	}
	if m := osuCommand.FindStringSubmatch(line); m != nil {
		o.command = m
		return true
	}
	if o.active && osuHeader.MatchString(line) {
		in.openOSUTable(osuHeading.FindAllString(line, -1))
		return true
	}
	return o.active && o.readSetting(line)
}

// osuProgramTitled names a program that we have no bench for after its title, in a suite "osu".
func osuProgramTitled(title string) OSUProgram {
	key := titleKey(title)
	if at := slices.IndexFunc(OSUPrograms, func(p OSUProgram) bool { return p.title == key }); at >= 0 {
		return OSUPrograms[at]
	}
	name := identifier(strings.TrimPrefix(strings.ToLower(title), "mpi "))
	return OSUProgram{Name: name, Point: Point{Suite: "osu", Bench: name}}
}

func identifier(text string) string { return strings.ReplaceAll(SafeName(text), "-", "_") }

func (in *importer) beginOSU(program OSUProgram, ranks int) {
	in.begin("OSU")
	o := &in.osu
	if o.datatypes == nil {
		o.datatypes, o.unranked = map[string]string{}, map[string]int{}
	}
	switch {
	case ranks > 0:
	case program.Point.Suite != "osu" && !program.AllRanks():
		ranks = 2
	case o.command != nil && o.command[2] == program.Name:
		ranks = wholeNumber(o.command[1])
	}
	o.active, o.program, o.point, o.variant, o.command = true, program, programPoint(program.Point), "", nil
	o.point.Ranks, in.imb.bench = ranks, ""
}

func (o *osuState) readSetting(line string) bool {
	if m := osuPlaces.FindStringSubmatch(line); m != nil {
		places := strings.ToLower(m[1] + "_" + m[2])
		o.point.Buffers = cmp.Or(map[string]string{"host_host": "heap", "device_device": "device"}[places], places)
		return true
	}
	if m := osuPairs.FindStringSubmatch(line); m != nil {
		o.point.Ranks = 2 * wholeNumber(m[1])
		if window := wholeNumber(m[2]); window != OSUWindowSize {
			o.point.Depth = window
		}
		return true
	}
	m := osuSetting.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	switch strings.ToLower(m[1]) {
	case "window creation":
		o.point.Window = modeNamed(OSUWindowNames, m[2])
	case "synchronization":
		o.point.Sync = modeNamed(OSUSyncNames, m[2])
	default:
		datatype := identifier(m[2])
		o.datatypes[o.program.Name], o.variant = cmp.Or(o.datatypes[o.program.Name], datatype), ""
		if datatype != o.datatypes[o.program.Name] {
			o.variant = "_" + datatype
		}
	}
	return true
}

func modeNamed(names map[string]string, printed string) string {
	for mode, name := range names {
		if strings.EqualFold(name, printed) {
			return mode
		}
	}
	return identifier(printed)
}

func (in *importer) openOSUTable(headings []string) {
	o, p := &in.osu, in.osu.point
	if o.program.Divides {
		p.Suite, p.Bench = "osu", strings.TrimPrefix(o.program.Name, "osu_") // its sizes are not ours
	}
	p.Bench += o.variant
	if name := o.program.Name + o.variant; p.Ranks == 0 {
		if o.unranked[name]++; o.unranked[name] == 2 {
			in.warn("%s appears again, and OSU prints no rank count: its tables count as launches of one job", name)
		}
	}
	in.openTable(p, headings, 1)
}
