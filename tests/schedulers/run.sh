#!/usr/bin/env bash
# run.sh slurm|sge|pbs|lsf [memory|time|interrupt] runs a small cohort through that profile.
#   memory, time: one job exceeds what it declares. The scheduler must kill it and no other, and the
#     run must end with the tables of a local run. A retry for memory must ask for double.
#   interrupt: Ctrl-C must end the running job.
# `run.sh local` makes only the local run. Calls with the same folder in LOCAL_RUN share it.
# Needs root, `levelgate` on the path, and the Debian packages that .ci/run installs.
set -euo pipefail
scheduler=$1
export FAULT=${2:-memory}
here=$(cd "$(dirname "$0")" && pwd)
if [[ $scheduler == sge ]]; then # It listens on every interface, so it gets loopback alone.
  [[ ${IS_APART:-} ]] || IS_APART=1 exec unshare --net bash "$0" "$@"
  ip link set lo up
fi

dir=$(mktemp -d)
daemons=()
options=()
headroom=0
stop() {
  (($? == 0)) || tail -n 40 "$dir"/*.log
  for pid in "${daemons[@]}"; do kill "$pid" 2>/dev/null || true; done
  wait
  rm -rf "$dir"
}
trap stop EXIT
chmod 755 "$dir"
mkdir "$dir"/{bin,cluster}
local_run=${LOCAL_RUN:-$dir/local}
mkdir -p "$local_run"

within() {
  local tries=$((10 * $1))
  shift
  until "$@"; do
    ((--tries)) || { echo "timed out: $*" && exit 1; }
    sleep 0.1
  done
}

# Each starts its scheduler, and gives `requests`, which lists every job's rule and memory.
case $scheduler in
slurm | sge) source "$here/$scheduler.sh" ;;
pbs | lsf) source "$here/stand_in.sh" ;;
esac

cohort=(join_scores -p --config 'simulation={subjects: 32, events: 1000, tubes: [6]}' 'methods=[moments]' repeats=5)
cd "$local_run"
if [[ ! -e passed.log ]]; then
  levelgate run "${cohort[@]}" --cores 2 >"$dir/local.log" 2>&1
  cp "$dir/local.log" passed.log
fi
[[ $scheduler != local ]] || exit 0
declared=$(sed -n '/^localrule fit:/,/resources/s/.*mem_mb=\([0-9]*\).*/\1/p' passed.log)
cd "$dir/cluster"
[[ $FAULT != time ]] || options+=(--set-resources fit:runtime=1)
BALLAST_MB=$((declared + headroom)) PYTHONPATH=$here/ballast timeout 600 levelgate run "${cohort[@]}" \
  --profile "$scheduler" --seconds-between-status-checks 1 "${options[@]}" >"$dir/cluster.log" 2>&1 &
run=$!
daemons+=($run)

if [[ $FAULT == interrupt ]]; then
  within 300 test -s stalled
  kill -INT $run
  has_ended() { ! grep -qs '^State:.[RSD]' "/proc/$(cat stalled)/status"; }
  within 60 has_ended
  sleep 10 # Slurm cannot be stopped while it clears a job away.
  echo "$scheduler: an interrupt ended the running job."
  exit
fi

wait $run
(($(grep -c '^Trying to restart' "$dir/cluster.log") == 1))
[[ $FAULT != memory ]] ||
  diff <(requests | sed -n 's/^fit //p' | sort -n) <(printf '%s\n' "$declared" $((2 * declared)))
diff -r {"$local_run","$dir/cluster"}/results/demo/tables
echo "$scheduler: a job was killed for its $FAULT and retried. The tables equal a local run's."
