"""Timing of processes and calls. Candidates are interleaved, so that background load affects them equally."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

PEERS_DIRECTORY = Path(__file__).parent / "peers"

# A child's peak memory starts from its parent's, so a small launcher process starts it.
_LAUNCHER_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float = 0
    output: str = ""

    def __add__(self, other: Timing) -> Timing:
        return Timing(self.seconds + other.seconds, max(self.peak_mb, other.peak_mb))


def time_process(*command: object) -> Timing:
    os.sync()
    launcher_command = [sys.executable, "-c", _LAUNCHER_SCRIPT, *map(str, command)]
    output, _, measurements = subprocess.check_output(launcher_command, text=True).rstrip().rpartition("\n")
    seconds, peak = map(float, measurements.split())
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output)


def time_command(workspace: Path, *arguments: object) -> Timing:
    return time_process(sys.executable, "-m", "scoring", "-w", workspace, *arguments)


def time_peer_script(script: str, *arguments: object) -> Timing:
    return time_process(sys.executable, PEERS_DIRECTORY / f"{script}.py", *arguments)


def copy_workspace(workspace: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)
    shutil.copytree(workspace, destination, symlinks=True)


def time_call(function: Callable[[], object]) -> Timing:
    start = time.perf_counter()
    function()
    return Timing(time.perf_counter() - start)


def compare_timings(
    title: str, candidates: Mapping[str, Callable[[], Timing]], repeats: int, *, has_peers: bool = True
) -> None:
    """Run each candidate `repeats` times, and print its median time and its ratio to the first candidate's."""
    rounds = [[candidate() for candidate in candidates.values()] for _ in range(repeats)]
    timings = dict(zip(candidates, zip(*rounds, strict=True), strict=True))
    print_timings(title, timings, "Times Almoner's" if has_peers else "")


def print_timings(title: str, timings_by_name: Mapping[str, Sequence[Timing]], ratio_header: str) -> None:
    """Print a Markdown table. Ratios are to the first row's median, and an empty `ratio_header` omits them."""
    baseline = median(timing.seconds for timing in next(iter(timings_by_name.values())))
    print(f"\n{title}\n\n| | Seconds | Range | Peak MB | {ratio_header} |\n|---|--:|--:|--:|--:|")
    for name, timings in timings_by_name.items():
        seconds = [timing.seconds for timing in timings]
        peak = max(timing.peak_mb for timing in timings)
        cells = [
            name,
            f"{median(seconds):.3g}",
            f"{min(seconds):.3g} to {max(seconds):.3g}",
            f"{peak:.0f}" if peak else "",
            f"{median(seconds) / baseline:.2f}" if ratio_header else "",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
