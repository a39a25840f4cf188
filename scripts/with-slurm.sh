#!/bin/bash
# Runs a command beside a private one-node Slurm on loopback, and stops that afterwards.
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge. It reads and changes nothing
# of any Slurm or munge that the machine already has.
set -euo pipefail
PATH=$PATH:/usr/sbin

die() { echo "with-slurm: $*" >&2; exit 1; }

[ "$(id -u)" = 0 ] || die "slurmd must run as root"
for program in munged slurmctld slurmd sbatch; do
	command -v "$program" >/dev/null || die "$program is missing; apt-get install slurmctld slurmd slurm-client munge"
done
# The daemons listen on the address of the host's name, so that must be a loopback one.
host=$(hostname -s)
if [[ $host != localhost && $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
	exec unshare --uts bash -c 'hostname localhost && exec "$@"' - "$0" "$@"
fi

dir=$(mktemp -d /tmp/gpx-slurm.XXXXXX)
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SCANCEL_@}" "${!SQUEUE_@}"
export SLURM_CONF=$dir/slurm.conf GPX_TEST_SLURM=1
daemons=()

stop() {
	status=$?
	if [ -n "${ready-}" ]; then
		scancel --user=root || true
		for _ in $(seq 50); do [ -n "$(squeue --noheader)" ] || break; sleep 0.2; done
	fi
	[ "$status" = 0 ] || tail -n 8 "$dir"/*.log >&2 || true
	kill "${daemons[@]}" 2>/dev/null || true
	wait
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT TERM HUP

# Two ports below the ephemeral range that no socket has.
for ((port = 20000 + RANDOM % 10000; ; port += 2)); do
	grep -qsE ":($(printf '%04X|%04X' $port $((port + 1)))) " /proc/net/tcp /proc/net/tcp6 || break
done

chmod 755 "$dir"
mkdir "$dir/state" "$dir/spool"
(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
cat >"$SLURM_CONF" <<CONF
ClusterName=gpx
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=5
NodeName=node NodeHostname=$host NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
CONF

start() {
	"$@" >"$dir/$1.log" 2>&1 &
	daemons+=($!)
}
await() {
	for _ in $(seq 150); do "$@" && return; sleep 0.2; done
	die "Slurm did not come up"
}
idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }

start munged --foreground --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munged.pid" --seed-file="$dir/munged.seed"
await test -S "$dir/munge.socket"
start slurmctld -D
start slurmd -D -N node
await idle
ready=1
"$@"
