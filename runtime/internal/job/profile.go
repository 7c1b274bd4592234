package job

import (
	"fmt"

	"github.com/gobench/gobench/runtime/internal/coll"
	"github.com/gobench/gobench/runtime/internal/engine"
	"github.com/gobench/gobench/runtime/internal/pmi"
	"github.com/gobench/gobench/runtime/internal/tuning"
	"github.com/gobench/gobench/runtime/machine"
)

const profileKey = "gobench-profile"

// MachineKey names this kind of machine. It leaves out the host name, so that a profile serves
// the like nodes of a cluster, and a container that is started anew.
func MachineKey() string {
	d := machine.Describe()
	return tuning.Key(fmt.Sprintf("%s %s %s %d threads", d.OS, d.Arch, d.CPUModel, d.Threads))
}

// publishProfile makes rank 0's profile the job's. Ranks with different rules would run
// different algorithms against each other.
func publishProfile(client *pmi.Client) error {
	if client.Rank() != 0 {
		return nil
	}
	profile, _, err := tuning.Find(MachineKey)
	if err != nil {
		return err
	}
	text, err := profile.Format()
	if err != nil {
		return err
	}
	return client.Put(profileKey, text)
}

// adoptProfile must follow publishProfile and a barrier.
func adoptProfile(client *pmi.Client, e *engine.Engine) error {
	text, err := client.Get(profileKey)
	if err != nil {
		return err
	}
	profile, err := tuning.Parse("rank 0's profile", text)
	if err != nil {
		return err
	}
	return coll.UseProfile(e, profile)
}
