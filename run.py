"""Sets Alight up in .venv, if need be, and starts it: `python3 run.py`, or `py run.py` on Windows.

Arguments go to `alight`. `--install` only installs, and `--install test` adds the tools for testing.
Any Python from 3.6 on can run this file. It looks for the one that `.python-version` names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
VERSION = (ROOT / ".python-version").read_text().strip()  # the newest that onnxruntime has wheels for
IS_VERSION = f"import sys; assert sys.version.startswith('{VERSION}.')"
TORCH = "torch==2.16.0"
# On Linux, PyPI's torch brings gigabytes of CUDA, which Alight does not use.
TORCH_INDEX = os.environ.get("ALIGHT_TORCH_INDEX", "https://download.pytorch.org/whl/cpu")


def succeeds(*command, quiet=False):
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call([str(word) for word in command], stdout=output, stderr=output) == 0
    except OSError:
        return False


def pip(*arguments, quiet=False):
    return succeeds(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments, quiet=quiet)


def take_cpu_build():
    """The index is not asked for a torch that is installed already, or lies among pip's `find-links`."""
    if pip("--no-deps", "--no-index", TORCH, quiet=True):
        return True
    return pip("--no-deps", "--retries=1", "--timeout=10", "--index-url", TORCH_INDEX, TORCH)


def find_python():
    for command in [sys.executable], [f"python{VERSION}"], ["py", f"-{VERSION}"]:
        if succeeds(*command, "-c", IS_VERSION, quiet=True):
            return command
    sys.exit(
        f"Alight needs Python {VERSION}, the newest that onnxruntime supports, and found none. Install it, beside "
        f"any other, and try again. If it is not on the PATH as python{VERSION}, run this file with it."
    )


def make_venv():
    """One that a failed try left behind, or whose Python has gone or is another, is made anew."""
    if succeeds(PYTHON, "-c", f"import pip; {IS_VERSION}", quiet=True):
        return
    python = find_python()
    shutil.rmtree(VENV, ignore_errors=True)
    if not succeeds(*python, "-m", "venv", VENV):
        sys.exit("Python could not make .venv. On Debian and Ubuntu, install python3-venv. Then try again.")


def install(extra):
    """A mark in .venv holds the setup.cfg that was last installed in full."""
    wanted, mark = (ROOT / "setup.cfg").read_bytes(), VENV / f"installed-{extra or 'game'}"
    if mark.is_file() and mark.read_bytes() == wanted:
        return
    if sys.platform == "linux" and not take_cpu_build():
        print("PyTorch's CPU build cannot be reached. Taking the ordinary one, which is far larger.", flush=True)
    if not pip(TORCH, "-e", f"{ROOT}[{extra}]" if extra else ROOT):
        sys.exit("Alight is not installed yet: pip says why above. docs/setup.md lists the systems that have wheels.")
    # pip compiles all but an editable install, and Python may be set not to.
    succeeds(PYTHON, "-m", "compileall", *(ROOT / name for name in ("sim", "models", "agents", "app")), quiet=True)
    for each in {mark, VENV / "installed-game"}:
        each.write_bytes(wanted)


def main(arguments):
    only_install = arguments[:1] == ["--install"]
    make_venv()
    install("".join(arguments[1:2]) if only_install else "")
    if only_install:
        return 0
    command = [str(PYTHON), "-P", "-m", "alight.app", *arguments]
    return subprocess.call(command) if os.name == "nt" else os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
