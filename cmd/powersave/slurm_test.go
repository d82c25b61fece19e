//go:build unix

package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/slurmtest"
)

// TestRealSlurm runs its cases at once, since they mostly wait for Slurm's timers.
func TestRealSlurm(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() { t.Run("a dry run changes nothing", slurmDryRun) })
	wg.Go(func() { t.Run("it wakes its own nodes on exit", slurmWakeOnExit) })
	wg.Go(func() { t.Run("a node that is reserved while asleep is named", slurmReservedWhileAsleep) })
	wg.Go(func() { t.Run("it wakes nodes after a hang-up, with nobody to read the log", slurmHangUp) })
	wg.Go(func() { t.Run("a node that stays asleep is a fault", slurmNodeStaysAsleep) })
	wg.Wait()
}

func slurmDryRun(t *testing.T) {
	server := slurmtest.Start(t)
	for flag, want := range map[string]string{
		"-protect=n1,n5":  `-protect has \"n5\"`,
		"-partition=mian": `-partition has \"mian\"`,
	} {
		p := launch(t, "slurm", "-conf", server.File, flag)
		assert.Equal(t, 1, p.status())
		assert.Contains(t, p.log(), want)
	}

	server.Update("n1", "State=POWER_DOWN")
	server.Update("n2", "State=DRAIN", "Reason=fan")
	server.AwaitState("idle+powered_down", "n1")
	before := server.Run("sinfo", "-N", "-O", "NodeList,StateComplete:40,Reason")
	p := launch(t, "slurm", "-conf", server.File, "-wake-on-exit", "-protect=n2", "-log=json")
	p.awaitLog(`"msg":"sleep","dry_run":true,"node":"n`)
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), `"msg":"left alone","dry_run":true,"count":1,"nodes":["n2"],`+
		`"reason":"its state is idle+drain, with reason \"fan\""`)
	assert.Equal(t, before, server.Run("sinfo", "-N", "-O", "NodeList,StateComplete:40,Reason"))
}

func slurmWakeOnExit(t *testing.T) {
	server := slurmtest.Start(t)
	server.Update("n1", "State=POWER_DOWN")
	p := launch(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n4")
	server.Await("three nodes to be suspended", func() bool { return len(server.Switched()) == 3 })
	assert.Equal(t, 0, p.signal(syscall.SIGTERM).status())
	assert.Contains(t, p.log(), `msg=sleep dry_run=false node=n2 reason="load is low" load=0`)
	assert.Contains(t, p.log(), `msg=wake dry_run=false node=n2 reason="powersave is exiting"`)
	for node, want := range map[string]string{"n1": "idle+powered_down", "n2": "idle", "n3": "idle"} {
		assert.Equal(t, want, server.State(node), node)
	}
	switched := []string{"suspend n1", "suspend n2", "suspend n3", "resume n2", "resume n3"}
	assert.ElementsMatch(t, switched, server.Switched())
}

func slurmReservedWhileAsleep(t *testing.T) {
	server := slurmtest.Start(t)
	p := launch(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3,n4")
	server.AwaitState("idle+powered_down", "n1")
	server.Run("scontrol", "create", "reservation", "StartTime=now", "Duration=10", "Nodes=n1", "Users=root")
	p.awaitLog(`msg="left alone" dry_run=false count=1 nodes=[n1]`)
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), `level=WARN msg="left alone, and may still be asleep" dry_run=false count=1 nodes=[n1]`)
}

func slurmHangUp(t *testing.T) {
	server := slurmtest.Start(t)
	cmd := quickCommand(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3,n4")
	p := &process{t: t, cmd: cmd}
	log, err := p.cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start())
	server.AwaitState("idle+powered_down", "n1")
	require.NoError(t, log.Close())
	stop := syscall.SIGHUP
	if signal.Ignored(stop) { // the tests run under nohup
		stop = syscall.SIGTERM
	}
	assert.Equal(t, 0, p.signal(stop).status())
	assert.Equal(t, "idle", server.State("n1"))
}

func slurmNodeStaysAsleep(t *testing.T) {
	server := slurmtest.Start(t)
	server.Break("n1")
	args := []string{"-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3", "-protect=n4"}
	p := launch(t, "slurm", append(args, "-exit-timeout=4s")...)
	server.AwaitState("idle+powered_down", "n1")
	assert.Equal(t, 1, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), "1 of the nodes did not wake within -exit-timeout: [n1]")

	p = launch(t, "slurm", args...)
	p.awaitLog("msg=hold")
	p.signal(os.Interrupt).awaitLog("a second signal ends the wait")
	assert.Equal(t, -1, p.signal(syscall.SIGTERM).status())
}
