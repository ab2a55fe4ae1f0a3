"""On PYTHONPATH, has each rule's script note its peak memory. Snakemake's samples miss peaks."""

import os
import re
import runpy
from pathlib import Path

_run_path = runpy.run_path


def _noting_peak(*arguments: str, **options: str) -> dict:
    """The server of the jobs' forks runs each script through this."""
    names = _run_path(*arguments, **options)
    if job := names.get("snakemake"):
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024
        with Path(os.environ["LEVELGATE_PEAKS"]).open("a") as peaks:
            print(job.rule, peak, job.resources.mem_mb, file=peaks)
    return names


runpy.run_path = _noting_peak
