package pmi

import (
	"fmt"
	"os"
	"time"
)

// Slurm leaves the other ranks running when one dies. So under any launcher
// but ours the ranks form a ring, in which each watches the next one's process.

// launcherFirst lets a launcher that is already ending the job do so, without
// a second message from each rank whose neighbour it has killed.
const launcherFirst = 300 * time.Millisecond

func processKey(rank int) string { return fmt.Sprintf("pmi-process-%d", rank) }

func (c *Client) announceProcess() error {
	return c.put(processKey(c.rank), fmt.Appendf(nil, "%d %q", os.Getpid(), processSpace()))
}

func (c *Client) watchNeighbour() error {
	next := (c.rank + 1) % c.size
	process, err := c.get(processKey(next))
	if err != nil {
		return err
	}
	var pid int
	var space string
	if _, err := fmt.Sscanf(string(process), "%d %q", &pid, &space); err != nil {
		return fmt.Errorf("reading the process ID of rank %d: %w", next, err)
	}
	if space == "" || space != processSpace() {
		return nil
	}
	go func() {
		if awaitExit(pid) && !c.unwatched.Load() {
			time.Sleep(launcherFirst)
			c.Abort(1, fmt.Sprintf("rank %d ended before the job was finished", next))
		}
	}()
	return nil
}

// releaseNeighbour keeps watch until every rank has finished, and lets none
// exit until every watch has ended.
func (c *Client) releaseNeighbour() error {
	if err := c.barrier(0); err != nil {
		return err
	}
	c.unwatched.Store(true)
	return c.barrier(replyTimeout)
}
