#!/usr/bin/env bash
# Runs a command beside a real one-node Slurm of its own: cluster.sh COMMAND...
# It needs root, and the packages slurmd, slurmctld, slurm-client, munge and iproute2.
# The daemons get a network with nothing but loopback, and end with the command.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name on a host whose one address is 127.0.0.1.

root=$(mktemp -d)
chmod 755 "$root"
finish() {
  (($? == 0)) || tail -n 8 "$root"/*.log
  jobs -p | xargs -r kill
  wait
  rm -rf "$root"
}
trap finish EXIT

export SLURM_CONF=$root/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$root/munge.socket
StateSaveLocation=$root/state
SlurmdSpoolDir=$root/spool
SlurmctldPidFile=$root/slurmctld.pid
SlurmdPidFile=$root/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=cpu Nodes=localhost Default=YES
CONF

mkdir "$root/state" "$root/spool"
mungekey --create --keyfile="$root/munge.key"
munged --foreground --key-file="$root/munge.key" --socket="$root/munge.socket" --pid-file="$root/munge.pid" \
  --seed-file="$root/munge.seed" &>"$root/munged.log" &
timeout 30 sh -c "until [ -S '$root/munge.socket' ]; do sleep 0.1; done"
slurmctld -D &>"$root/slurmctld.log" &
slurmd -D &>"$root/slurmd.log" &
timeout 60 sh -c 'until sinfo --noheader --format=%t 2>/dev/null | grep -qx idle; do sleep 0.2; done'

"$@"
