"""Times a diagnosis on tables of growing size. See docs/diagnosis.md.

uv run python scripts/diagnosis_size.py
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from benchmarks.diagnoses import settings, write_table

import bvlab

SIZES = (1_000, 10_000, 100_000, 1_000_000)


def diagnose(path: str) -> None:
    """Prints the seconds to the first picture and to the verdict, from before the file is read."""
    started, first = time.perf_counter(), 0.0
    for result in bvlab.stream("diagnose", settings(path), n_jobs=-1):  # noqa: B007
        first = first or time.perf_counter() - started
    used = result.to_json()["rows_used"]
    print(
        f"{used:,} used; first picture {first:.1f} s, verdict {time.perf_counter() - started:.1f} s", end=""
    )


def peak_memory(path: Path) -> float:
    """Of a diagnosis in a new process together with its workers, in MB."""
    process, peak = psutil.Popen([sys.executable, __file__, str(path)]), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
            )
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "diagnose")
    return peak / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows in SIZES:
            write_table(path, rows)
            print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB: ", end="", flush=True)
            print(f", peak memory {peak_memory(path):,.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        diagnose(sys.argv[1])
    else:
        main()
