"""Seconds for `alight evaluate` to grade thirty pilots on three levels, 1,000 flights each, into a CSV.

    python benchmarks/grading.py [PILOTS]

One folder holds copies of a pilot that was trained on classic for a moment, as a class would hand in. The other holds
copies of ace, whose network and senses cost the most. Every copy is flown in full.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

LEVELS = ["--level=classic", "--level=wind", "--level=narrow"]


def alight(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "alight.app", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def main(pilots: int) -> None:
    with TemporaryDirectory() as scratch:
        os.environ["ALIGHT_HOME"] = scratch
        alight("train", "--pilot=student", "--decisions=150000", "--seed=1")
        for name in "student", "ace":
            folder, grades = Path(scratch, f"copies-of-{name}"), Path(scratch, "grades.csv")
            alight("export", name, folder / "0.onnx")
            for number in range(1, pilots):
                (folder / f"{number}.onnx").write_bytes((folder / "0.onnx").read_bytes())
            seconds = alight("evaluate", folder, *LEVELS, "--csv", grades)
            print(f"{name:8} {len(grades.read_text().splitlines()) - 1} rows in {seconds:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
