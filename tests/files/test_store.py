"""Clean events on disk, and the threads that go through them."""

import threading

import numpy as np
import pytest

from levelgate import threads
from levelgate.io.store import EventStore, write_chunk


def test_events_come_back_whole_and_take_no_more_room_than_a_16_bit_file(tmp_path):
    rng = np.random.default_rng(0)
    coarse = np.arcsinh(rng.integers(1024, size=(30_001, 5))).astype(np.float32)
    files = {"coarse": coarse, "none": coarse[:0], "fine": rng.random((999, 5), np.float32)}
    paths = tmp_path / "events", tmp_path / "notes"
    # Each file has a time as well.
    about = {name: {"file": name, "bytes_in_file": 12 * len(own)} for name, own in files.items()}
    write_chunk(*paths, zip(files.values(), about.values(), strict=True))
    store = EventStore([paths[1]], [paths[0]])
    for name, events in files.items():
        np.testing.assert_array_equal(store.events(name), events, strict=True)
    assert paths[0].stat().st_size - files["fine"].nbytes < about["coarse"]["bytes_in_file"]


def test_threads_keep_the_order_hold_few_items_and_do_not_multiply():
    taken, meeting = [], threading.Barrier(2, timeout=30)

    def work(item):
        meeting.wait()
        return item, threads.allowed.get()

    token = threads.allowed.set(2)
    results = threads.threaded(work, (taken.append(item) or item for item in range(20)))
    assert next(results) == (0, 1) and len(taken) <= 3
    assert list(results) == [(item, 1) for item in range(1, 20)]
    threads.allowed.reset(token)
    with pytest.raises(ZeroDivisionError):
        threads.in_threads(lambda item: 1 / item, [1, 0], 2)
