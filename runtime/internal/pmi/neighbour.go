package pmi

import (
	"fmt"
	"os"
	"time"
)

// Slurm leaves the other ranks running when one dies. So under any launcher
// but ours the ranks of each host form a ring, in which each watches the next
// one's process. Between hosts, the TCP transport keeps watch.

func processKey(rank int) string { return fmt.Sprintf("pmi-process-%d", rank) }

func (c *Client) announceProcess() error {
	return c.put(processKey(c.rank), fmt.Appendf(nil, "%d %q", os.Getpid(), processSpace()))
}

func endedEarly(rank int) error {
	return fmt.Errorf("rank %d ended before the job was finished", rank)
}

func (c *Client) watchNeighbour() error {
	here := processSpace()
	for next := (c.rank + 1) % c.size; next != c.rank && here != ""; next = (next + 1) % c.size {
		process, err := c.get(processKey(next))
		if err != nil {
			return err
		}
		var pid int
		var space string
		if _, err := fmt.Sscanf(string(process), "%d %q", &pid, &space); err != nil {
			return fmt.Errorf("reading the process ID of rank %d: %w", next, err)
		}
		if space == here {
			go c.watch(next, pid)
			break
		}
	}
	return nil
}

func (c *Client) watch(rank, pid int) {
	if awaitExit(pid) && !c.unwatched.Load() {
		time.Sleep(c.launcherFirst)
		c.Abort(1, endedEarly(rank).Error())
	}
}

// releaseNeighbour keeps watch until every rank has finished, and lets none
// exit until every watch has ended.
func (c *Client) releaseNeighbour() error {
	if err := c.barrier(replyTimeout); err != nil {
		return err
	}
	c.unwatched.Store(true)
	return c.barrier(replyTimeout)
}
