"""How the default run grows with its input, and shrinks with its cores."""

from dataclasses import replace

from benchmarks.common import forget, workflow
from benchmarks.wide_cohorts import Size, settings_of


def _run(size: Size, cores: int = 2) -> tuple[float, int]:
    """The wall seconds, and the megabytes of the largest job."""
    settings = settings_of(size)
    forget(size.name)
    seconds, jobs = workflow(settings, cores=cores)
    return seconds, jobs.peak.max()


def tenfold() -> None:
    """Ten times the events, the files and subjects, or the channels."""
    small = Size(24, 50_000, 7)
    seconds, megabytes = _run(small)
    print(f"| {small} | {seconds:.0f} s | | {megabytes} MB |", flush=True)
    for axis, value in vars(small).items():
        own, megabytes = _run(size := replace(small, **{axis: 10 * value}))
        print(f"| {size} | {own:.0f} s | {own / seconds:.1f}× | {megabytes} MB |", flush=True)


def cores() -> None:
    """One tube of few files, on one core and on two."""
    for size in Size(12, 100_000, 32), Size(6, 1_000_000, 32):
        one, two = (_run(size, count)[0] for count in (1, 2))
        print(f"| {size} | {one:.0f} s | {two:.0f} s | {one / two:.2f}× |", flush=True)


BENCHMARKS = [tenfold, cores]
