"""Makes the rule `fit` misbehave, as run.sh asks through the environment."""

import os
import subprocess
import sys
import time
from pathlib import Path

if sys.argv[0].endswith(".fit.py"):
    if os.environ["FAULT"] == "memory":
        # Shared among small processes, as Grid Engine would refuse it to one and kill none.
        each = int(os.environ["BALLAST_MB"]) * 2**20 // 4
        hold = f"import time; held = b'x' * {each}; time.sleep(8)"
        for child in [subprocess.Popen([sys.executable, "-c", hold]) for _ in range(4)]:
            child.wait()
    elif not Path("stalled").exists():
        Path("stalled").write_text(str(os.getpid()))
        time.sleep(400)
