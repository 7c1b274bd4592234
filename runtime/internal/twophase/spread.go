package twophase

import "slices"

// Spread picks n aggregators, at most as many as there are ranks, given each rank's host as
// Comm.Hosts numbers them. Hosts take turns, since each has its own path to the file system, and
// within a host the aggregators are evenly spaced.
func Spread(hosts []int, n int) []int {
	ranksOn := make([][]int, slices.Max(hosts)+1)
	for rank, host := range hosts {
		ranksOn[host] = append(ranksOn[host], rank)
	}
	type seat struct{ host, turn int }
	seats, taken := make([]seat, 0, n), make([]int, len(ranksOn))
	for host := 0; len(seats) < n; host = (host + 1) % len(ranksOn) {
		if taken[host] < len(ranksOn[host]) {
			seats = append(seats, seat{host, taken[host]})
			taken[host]++
		}
	}
	owners := make([]int, n)
	for i, s := range seats {
		owners[i] = ranksOn[s.host][s.turn*len(ranksOn[s.host])/taken[s.host]]
	}
	return owners
}
