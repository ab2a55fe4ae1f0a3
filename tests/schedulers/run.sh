#!/usr/bin/env bash
# run.sh slurm|sge|pbs|lsf runs a small cohort through that profile. One job takes more memory than
# it declares. The scheduler must kill it, its retry must ask for double, no other job may be killed,
# and the tables must equal those of a local run.
# Needs root, `levelgate` on the path, and the Debian packages that .ci/run installs.
set -euo pipefail
scheduler=$1
here=$(cd "$(dirname "$0")" && pwd)
# The daemons get a network of their own, with nothing but loopback.
[[ ${IS_APART:-} ]] || IS_APART=1 exec unshare --net bash "$0" "$@"
ip link set lo up

dir=$(mktemp -d)
daemons=()
options=()
stop() {
  (($? == 0)) || tail -n 40 "$dir"/*.log
  for pid in "${daemons[@]}"; do kill "$pid" 2>/dev/null || true; done
  wait
  rm -rf "$dir"
}
trap stop EXIT
chmod 755 "$dir"
mkdir "$dir"/{bin,local,cluster}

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

cohort=(join_scores --config 'simulation={subjects: 32, events: 1000, tubes: [6]}' 'methods=[moments]' repeats=5)
cd "$dir/local"
levelgate run "${cohort[@]}" --cores 2 >"$dir/local.log" 2>&1
declared=$(sed -n '/^localrule fit:/,/resources/s/.*mem_mb=\([0-9]*\).*/\1/p' "$dir/local.log")
cd "$dir/cluster"
BALLAST_MB=$declared PYTHONPATH=$here/ballast timeout 600 levelgate run "${cohort[@]}" \
  --profile "$scheduler" --seconds-between-status-checks 1 "${options[@]}" >"$dir/cluster.log" 2>&1

diff <(requests | sed -n 's/^fit //p' | sort -n) <(printf '%s\n' "$declared" $((2 * declared)))
(($(grep -c '^Trying to restart' "$dir/cluster.log") == 1))
diff -r "$dir"/{local,cluster}/results/demo/tables
echo "$scheduler: a job was killed at $declared MB and retried with double. The tables equal a local run's."
