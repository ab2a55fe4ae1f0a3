"""Makes the rule `fit` hold as much again as it first declares, so that its scheduler kills it.

The memory is shared among small processes, as Grid Engine would refuse it to one and kill none.
"""

import os
import subprocess
import sys

if sys.argv[0].endswith(".fit.py"):
    megabytes = int(os.environ["BALLAST_MB"]) + int(os.environ.get("BALLAST_EXTRA_MB", 0))
    hold = f"import time; held = b'x' * {megabytes * 2**20 // 4}; time.sleep(6)"
    for child in [subprocess.Popen([sys.executable, "-c", hold]) for _ in range(4)]:
        child.wait()
