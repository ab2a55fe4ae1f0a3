# PBS's or LSF's commands, played by stand_in.py. For run.sh.
export STAND_IN_JOBS=$dir/jobs PATH=$dir/bin:$PATH
mkdir "$STAND_IN_JOBS"
for command in qsub qstat qdel bsub bjobs bkill badmin lsclusters requests; do
  printf '#!/bin/sh\nexec python %q %s "$@"\n' "$here/stand_in.py" $command >"$dir/bin/$command"
done
printf '#!/bin/sh\necho "No matching job found"\n' >"$dir/bin/bhist"
chmod +x "$dir"/bin/*
