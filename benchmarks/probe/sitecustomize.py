"""On PYTHONPATH, has each rule's script note its peak memory. Snakemake's samples miss peaks."""

import atexit
import os
import re
import sys


@atexit.register
def _note_peak() -> None:
    if job := getattr(sys.modules["__main__"], "snakemake", None):
        with open("/proc/self/status") as status, open(os.environ["LEVELGATE_PEAKS"], "a") as peaks:  # noqa: PTH123
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) // 1024
            print(job.rule, peak, job.resources.mem_mb, file=peaks)
