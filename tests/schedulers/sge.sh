# A real one-node Grid Engine, in a cell of its own. For run.sh.
export SGE_ROOT=$dir/root SGE_CELL=default SGE_QMASTER_PORT=16444 SGE_EXECD_PORT=16445
common=$SGE_ROOT/default/common
mkdir -p "$common" "$dir"/{spooldb,qmaster,execd}
ln -s /var/lib/gridengine/{bin,lib,util,utilbin} "$SGE_ROOT"
host=$(hostname)
echo "$host" >"$common/act_qmaster"
echo "$host localhost" >"$common/host_aliases"
sed "s|/var/spool/gridengine|$dir|; s/^admin_user.*/admin_user none/" \
  /usr/share/gridengine/default-bootstrap >"$common/bootstrap"
sed -E "s|/var/spool/gridengine|$dir|; s/^(min_[ug]id).*/\1 0/; s/^(load_report_time).*/\1 2/
  s/flush_time=00:00:15/flush_time=1/" /usr/share/gridengine/default-configuration >"$dir/configuration"
{
  /usr/lib/gridengine/spoolinit berkeleydb libspoolb "$dir/spooldb" init
  /usr/lib/gridengine/spooldefaults configuration "$dir/configuration"
  /usr/lib/gridengine/spooldefaults complexes /usr/share/gridengine/util/resources/centry
  /usr/lib/gridengine/spooldefaults usersets /usr/share/gridengine/util/resources/usersets
  /usr/lib/gridengine/spooldefaults managers root
} >"$dir/spool.log"

SGE_ND=1 /usr/lib/gridengine/sge_qmaster >"$dir/qmaster.log" 2>&1 &
daemons+=($!)
within 30 qconf -as "$host" >>"$dir/spool.log" 2>&1
qconf -ssconf | sed -E 's/^(schedule_interval).*/\1 0:0:1/' >"$dir/scheduler"
qconf -sq | sed -E "s/^(qname).*/\1 all.q/; s/^(hostlist).*/\1 $host/; s/^(slots).*/\1 4/
  s/^(load_thresholds|pe_list).*/\1 NONE/" >"$dir/queue"
{ qconf -Msconf "$dir/scheduler" && qconf -Aq "$dir/queue"; } >>"$dir/spool.log" 2>&1
SGE_ND=1 /usr/lib/gridengine/sge_execd >"$dir/execd.log" 2>&1 &
daemons+=($!)

headroom=1000 # The profile adds this to h_vmem.
requests() {
  sleep 2 # Accounting is written every second.
  sed -n 's/.*:snakejob\.\([a-z_]*\)\..*h_vmem=\([0-9]*\)M.*/\1 \2/p' "$common/accounting" |
    awk -v extra=$headroom '{print $1, $2 - extra}'
}
