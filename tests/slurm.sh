#!/usr/bin/env bash
# Runs a small cohort on a real one-node Slurm on loopback, cancels one job on the way, and
# compares the tables with those of a local run. Needs root, Debian, and `levelgate` on the path.
set -euo pipefail
command -v slurmctld >/dev/null && command -v munged >/dev/null ||
  { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq slurm-wlm munge; }

dir=$(mktemp -d)
daemons=()
stop() {
  (($? == 0)) || tail -n 30 "$dir"/*.log
  for pid in "${daemons[@]}"; do kill "$pid" 2>/dev/null || true; done
  wait
  rm -rf "$dir"
}
trap stop EXIT
chmod 755 "$dir"
mkdir "$dir"/{state,spool,bin,local,cluster}

export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF
# The executor drops SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$dir/bin/srun"
chmod +x "$dir/bin/srun"
export PATH=$dir/bin:$PATH

within() {
  local tries=$((10 * $1))
  shift
  until "$@"; do
    ((--tries)) || { echo "timed out: $*" && exit 1; }
    sleep 0.1
  done
}
mungekey --create --keyfile "$dir/munge.key"
munged --foreground --force --key-file "$dir/munge.key" --socket "$dir/munge.socket" \
  --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed" >"$dir/munge.log" 2>&1 &
daemons+=($!)
within 10 test -S "$dir/munge.socket"
slurmctld -D >"$dir/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$dir/slurmd.log" 2>&1 &
daemons+=($!)
is_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }
within 30 is_idle

cohort=(scores --config 'simulation={subjects: 32, events: 1000, tubes: [6]}' 'methods=[kmeans]' repeats=5)
(cd "$dir/local" && levelgate run "${cohort[@]}" --cores 2 >"$dir/local.log" 2>&1)
cd "$dir/cluster"
levelgate run "${cohort[@]}" --profile slurm --slurm-init-seconds-before-status-checks 1 \
  --seconds-between-status-checks 1 >"$dir/cluster.log" 2>&1 &
daemons+=($!)
running_fit() { job=$(squeue -h -t RUNNING -o '%i %k' | awk '/rule_fit/ {print $1}') && [[ $job ]]; }
within 300 running_fit
scancel "$job"
wait "${daemons[-1]}"

# The cancelled job came back, with twice the memory.
mapfile -t memory < <(scontrol -o show job | sed -n '/rule_fit/s/.*MinMemoryNode=\([0-9]*\)M.*/\1/p' | sort -n)
((${#memory[@]} == 2 && memory[1] == 2 * memory[0]))
diff -r "$dir"/{local,cluster}/results/demo/tables
echo "Slurm: the same tables as a local run, after job $job was cancelled and retried"
