package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxListBytes = 16 << 20 // of a host file or a placement file
	maxSlots     = 1 << 20
	maxHostName  = 255
)

// Host is a machine that ranks can run on.
type Host struct {
	Name  string // as ssh takes it: a name or an address, perhaps after "user@"
	Slots int    // the most ranks that it takes; 0 if the list gave no counts
}

// ParseHosts reads a list such as "a,b" or "a:4,b:2".
func ParseHosts(list string) ([]Host, error) {
	var tally hostTally
	if err := tally.addLine(list); err != nil {
		return nil, err
	}
	return tally.result()
}

// ReadHostFile reads a host file in Hydra's spelling ("a:4") or Open MPI's
// ("a slots=4"). Hosts keep the order of their first mention, and repeats are
// summed. If any host has a count or is repeated, a bare name counts as 1.
func ReadHostFile(r io.Reader) ([]Host, error) {
	var tally hostTally
	if err := readLines(r, tally.addLine); err != nil {
		return nil, err
	}
	return tally.result()
}

// readLines hands on each line that holds more than a comment, and puts the
// line's number before an error.
func readLines(r io.Reader, handle func(line string) error) error {
	text, err := io.ReadAll(io.LimitReader(r, maxListBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxListBytes {
		return fmt.Errorf("the file is larger than %d MiB", maxListBytes>>20)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return errors.New("the file is not plain text: save it as UTF-8")
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(text))
	number := 0
	for line := range strings.Lines(lines) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := handle(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

type hostTally struct {
	hosts   []Host
	index   map[string]int // by name in lower case
	counted bool           // some host has a count, or is repeated
}

// spacedSign finds the spaces in "slots = 2" and "host: 2".
var spacedSign = regexp.MustCompile(`\s*(=)\s*|\s*(:)\s+(\d)`)

func (t *hostTally) addLine(line string) error {
	for entry := range strings.SplitSeq(spacedSign.ReplaceAllString(line, "$1$2$3"), ",") {
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		host, err := parseHost(words)
		if err != nil {
			return err
		}
		key := strings.ToLower(host.Name)
		at, repeated := t.index[key]
		if !repeated {
			if t.index == nil {
				t.index = map[string]int{}
			}
			at, t.index[key], t.hosts = len(t.hosts), len(t.hosts), append(t.hosts, Host{Name: host.Name})
		}
		t.counted = t.counted || repeated || host.Slots > 0
		t.hosts[at].Slots = min(t.hosts[at].Slots+max(host.Slots, 1), maxSlots)
	}
	return nil
}

func (t *hostTally) result() ([]Host, error) {
	if len(t.hosts) == 0 {
		return nil, errors.New("no host is named")
	}
	if !t.counted {
		for i := range t.hosts {
			t.hosts[i].Slots = 0
		}
	}
	return t.hosts, nil
}

// parseHost reads "name", "name:count" or "[address]:count", and the options after it.
func parseHost(words []string) (host Host, err error) {
	user, name := splitUser(words[0])
	if _, notAddress := netip.ParseAddr(name); notAddress != nil {
		if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, ']') {
			if host.Slots, err = parseSlots(name[colon+1:]); err != nil {
				return host, fmt.Errorf("%.80q: %w", words[0], err)
			}
			name = name[:colon]
		}
		if strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") && strings.Contains(name, ":") {
			name = name[1 : len(name)-1]
		}
	}
	host.Name = user + name
	if err := checkHostName(host.Name); err != nil {
		return host, err
	}
	ceiling := 0
	for _, option := range words[1:] {
		key, value, _ := strings.Cut(option, "=")
		switch strings.ToLower(key) {
		case "slots", "cpu", "count":
			if host.Slots > 0 {
				return host, fmt.Errorf("%s has two counts", host.Name)
			}
			host.Slots, err = parseSlots(value)
		case "max_slots", "max-slots":
			ceiling, err = parseSlots(value)
		default:
			err = errors.New("want slots=N after a host, and a comma or a new line between hosts")
		}
		if err != nil {
			return host, fmt.Errorf("%.80q: %w", option, err)
		}
	}
	if host.Slots == 0 {
		host.Slots = ceiling
	}
	return host, nil
}

func parseSlots(text string) (int, error) {
	slots, err := strconv.Atoi(text)
	if err != nil || slots < 1 || slots > maxSlots {
		return 0, fmt.Errorf("the count of ranks must be a whole number from 1 to %d", maxSlots)
	}
	return slots, nil
}

// splitUser keeps the "@" with the user.
func splitUser(name string) (user, host string) {
	at := strings.IndexByte(name, '@') + 1
	return name[:at], name[at:]
}

// plainName admits nothing that ssh could take for an option, or a shell for code.
var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

func checkHostName(name string) error {
	user, host := splitUser(name)
	address, err := netip.ParseAddr(host)
	isAddress := err == nil && (address.Zone() == "" || plainName.MatchString(address.Zone()))
	goodUser := user == "" || plainName.MatchString(strings.TrimSuffix(user, "@"))
	if len(name) > maxHostName || !goodUser || !isAddress && !plainName.MatchString(host) {
		return fmt.Errorf("%.80q is not a host: want an address, or letters, digits, dots and dashes with no dash first", name)
	}
	return nil
}
