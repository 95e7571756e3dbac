"""Sets up `.venv` in this checkout, and then:

python3 dev.py run [ARGUMENTS]     runs andon
python3 dev.py test [ARGUMENTS]    runs the tests; the arguments are pytest's
python3 dev.py check               runs ruff, mypy and import-linter
python3 dev.py bench [NAMES]       runs the benchmarks
python3 dev.py drift [AGENTS]      runs the real-agent tests on each agent's newest release
python3 dev.py docs                rewrites the tables in the README and the manual
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / ".ci" / "constraints.txt"
OUTSIDE_PROGRAMS = ROOT / ".tools"
WORKERS = min((os.cpu_count() or 1) + 1, 8)  # One more than the cores, because tests often wait.

MYPY = [["mypy", f"--platform={name}", f"--cache-dir=.mypy_cache/{name}"] for name in ("linux", "darwin", "win32")]
TASKS = {
    "run": [["andon"]],
    "test": [["pytest", f"--numprocesses={WORKERS}", "--dist=worksteal"]],
    "check": [["ruff", "check"], ["ruff", "format", "--check"], *MYPY, ["lint-imports"]],
    "bench": [["python", "-m", "benchmarks"]],
    "drift": [["python", "-m", "tests.real.drift"]],
    "docs": [["python", "-m", "docs.tables"]],
}


def install(extras):
    """Only when the requirements have changed since the last time."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(requirements).hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Installing andon into {ENVIRONMENT} ...", file=sys.stderr)
        if not (PROGRAMS / "pip").exists() and not (PROGRAMS / "pip.exe").exists():
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--constraint", PINS, "--editable", f".{extras}"], cwd=ROOT, check=True)
        stamp.touch()


def main(task="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        return "andon needs Python 3.11 or later."
    if task not in TASKS:
        return __doc__
    if task == "test" and not arguments and not OUTSIDE_PROGRAMS.exists():
        print("Leaving out the slow tests. `python3 dev.py test tests` runs them too.", file=sys.stderr)
        arguments = ("-m", "not slow")
    try:
        install("[kasa]" if task == "run" else "[dev]")
        if task == "run" and os.name != "nt":
            os.execv(PROGRAMS / "andon", ["andon", *arguments])  # So that signals reach andon itself.
        for program, *fixed in TASKS[task]:
            subprocess.run([PROGRAMS / program, *fixed, *arguments], cwd=None if task == "run" else ROOT, check=True)
    except subprocess.CalledProcessError as error:
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
