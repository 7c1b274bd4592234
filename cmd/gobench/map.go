package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gobench/gobench/benches/links"
	"github.com/gobench/gobench/benches/mapping"
	"github.com/gobench/gobench/results"
	"github.com/gobench/gobench/runtime/launch"
)

const mapHelp = `Usage: gobench map TRAFFIC.csv --hosts LIST [flags]

Places ranks on hosts so that little traffic crosses the network, and compares
the result with block and cyclic. TRAFFIC.csv holds the bytes that ranks send
each other: a square matrix, or rows of from,to,bytes. The limit is %d ranks.

Flags:
%s
Examples:
  gobench map traffic.csv --hosts a:8,b:8,c:4 --out placement.txt
  gobench map traffic.csv --links net/links.csv --ppn 16 --out placement.txt
  gobench run --map placement.txt ./program
`

// mapCommand is "gobench map".
func mapCommand(args []string) error {
	flags := pflag.NewFlagSet("gobench map", pflag.ContinueOnError)
	flags.SortFlags = false
	named := addHostFlags(flags)
	measured := flags.String("links", "", "the `file` or folder from \"gobench links\": weigh traffic by each link's bandwidth")
	ranks := flags.IntP("np", "n", 0, "the number of `ranks`, if the last ones have no traffic")
	out := flags.String("out", "", "the placement `file` to write (default: standard output)")
	flags.Usage = func() { fmt.Printf(mapHelp, mapping.MaxRanks, flags.FlagUsagesWrapped(100)) }

	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() != 1:
		return errors.New("name one file of traffic, as in: gobench map traffic.csv --hosts a:8,b:8")
	case *ranks > mapping.MaxRanks:
		return fmt.Errorf("--np: the limit is %d ranks", mapping.MaxRanks)
	}
	hosts, costs, err := named.withCosts(*measured)
	if err != nil {
		return err
	}
	if err := checkReplaceable(*out); err != nil {
		return err
	}
	traffic, err := readNamed(flags.Arg(0), mapping.ReadTraffic)
	if err != nil {
		return err
	}
	if flags.Changed("np") && *ranks < traffic.Ranks() {
		return fmt.Errorf("--np is %d, but %s has %d ranks", *ranks, flags.Arg(0), traffic.Ranks())
	}
	traffic.Extend(*ranks)
	outcome, err := traffic.Map(hosts, costs)
	if err != nil {
		return err
	}
	if *out == "" {
		return errors.Join(outcome.Placement.Write(os.Stdout), outcome.Report(os.Stderr))
	}
	if err := results.WriteFile(*out, outcome.Placement.Write); err != nil {
		return err
	}
	return outcome.Report(os.Stdout)
}

// withCosts returns the hosts and, given a survey, the costs of their links. With no hosts named, it takes the survey's.
func (f *hostFlags) withCosts(survey string) (hosts []launch.Host, costs [][]float64, err error) {
	if hosts, err = f.hosts(); err != nil || survey == "" {
		if err == nil && hosts == nil {
			err = errors.New("name the hosts with --hosts, --hostfile or --links")
		}
		return hosts, nil, err
	}
	rates, err := readNamed(links.TablePath(survey), links.ReadRates)
	if err != nil {
		return nil, nil, fmt.Errorf("--links: %w", err)
	}
	if hosts == nil {
		if hosts, err = launch.ParseHosts(strings.Join(rates.Hosts, ",")); err != nil {
			return nil, nil, fmt.Errorf("--links: %w", err)
		}
		hosts = launch.Cluster{Hosts: hosts, PerHost: f.perHost}.CountedHosts()
	}
	if costs, err = rates.Costs(hosts); err != nil {
		return nil, nil, fmt.Errorf("--links: %w", err)
	}
	return hosts, costs, nil
}

// checkReplaceable keeps a slip in --out from destroying an input.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--out: %w", err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("--out: %s is not a plain file; without --out the placement goes to standard output", path)
	}
	if _, err := readNamed(path, launch.ReadHostMap); err != nil && info.Size() > 0 {
		return fmt.Errorf("--out: %s exists and is not a placement; choose another name", path)
	}
	return nil
}
