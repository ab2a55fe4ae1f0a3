"""The environment variables that a run gives to its jobs."""

RUN_ID = "LEVELGATE_RUN"  # By which jobs know their run.
PYTHON = "LEVELGATE_PYTHON"  # By which the profiles find `qsub.py`.

# A sum that several threads share is rounded otherwise.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
