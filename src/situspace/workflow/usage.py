"""This measures the time and memory that a model takes, in the format of Snakemake's benchmarks."""

import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from snakemake.benchmark import BENCHMARK_INTERVAL, BenchmarkRecord, BenchmarkTimer

_RSS_UNITS_IN_MB = 2**20 if sys.platform == "darwin" else 2**10


@contextmanager
def measured() -> Iterator[BenchmarkRecord]:
    """Sample this process at the start, every half minute, and at the end.

    Snakemake's own `benchmarked` begins with two samples a second, each of which walks all the
    memory of the process. It takes none at the end, so its CPU time lacks the last interval.
    """
    record, start, cpu_start = BenchmarkRecord(), time.monotonic(), time.process_time()
    timer = BenchmarkTimer(os.getpid(), record)
    timer._times_called = BENCHMARK_INTERVAL  # past the quick samples
    timer.start()
    try:
        yield record
    finally:
        timer.cancel()
    timer.work()
    record.running_time = time.monotonic() - start
    record.cpu_usage = 100 * (time.process_time() - cpu_start)  # the mean load times the duration
    record.max_rss = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_UNITS_IN_MB
