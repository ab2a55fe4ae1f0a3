"""python -m benchmarks [NAME ...]: every benchmark, or the modules or module.functions named."""

import os
import sys
from importlib import import_module

for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS":
    os.environ[variable] = "1"

MODULES = [
    "simulator",
    "kernels",
    "acquisition",
    "batches",
    "populations",
    "significance",
    "whole_runs",
    "growth",
    "interfaces",
    "study",
    "memory",
    "classification",
    "contrasts",
    "findings",
    "real_studies",
    "nulls",
    "null_designs",
    "power",
]

for name in sys.argv[1:] or MODULES:
    module, _, only = name.partition(".")
    for benchmark in import_module(f"benchmarks.{module}").BENCHMARKS:
        if only in ("", benchmark.__name__):
            print(f"\n{module}.{benchmark.__name__}: {benchmark.__doc__}", flush=True)
            benchmark()
