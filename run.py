"""Sets Twinsift up in .venv, and starts it or checks it. It needs nothing but Python 3.11 or newer.

python run.py [OPTIONS]              start the dashboard; the options are those of `twinsift serve`
python run.py test [OPTIONS]         run the tests, without the slow ones; the options are pytest's
python run.py test --quick [OPTIONS] run only those of reading, matching and merging papers
python run.py test --all [OPTIONS]   run every test
python run.py lint                   run ruff, mypy and import-linter
python run.py tidy [FILES]           let ruff mend and format the code

With --semantic, it also installs the local models' libraries, which find paraphrased claims.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")
PINS = ROOT / "pins.txt"
QUICK_TESTS = ("tests/engine", "tests/formats", "tests/matching", "tests/papers")
FIXES = (("check", "--fix"), ("format",))
CHECKS = (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",))


def install(extras: "set[str]") -> None:
    """Does nothing if this checkout's present dependencies, with these extras, are already installed."""
    stamp = VENV / "twinsift-installed.txt"
    wanted = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes()
    state = hashlib.sha256(os.fsencode(ROOT) + wanted).hexdigest()
    installed = set(stamp.read_text().split()) if stamp.exists() else set()
    usable = works("pass")
    if usable and installed >= {state, *extras}:
        return
    print(f"Installing Twinsift in {VENV}. This happens once, and takes a minute or more.", flush=True)
    if not usable:
        shutil.rmtree(VENV, ignore_errors=True)
    if not works("import pip"):
        make_environment()
    extras = extras | (installed & {"lint", "semantic", "test"})
    target = f".[{','.join(sorted(extras))}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", PINS.name, "--editable", target]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; the reason is above. Check the network connection, and run this again.")
    # Python on Windows reads this file in the local code page, and so would not find a folder such as "Müller".
    for pointer in VENV.glob("Lib/site-packages/*twinsift*.pth"):
        pointer.write_text(os.path.relpath(ROOT, pointer.parent))
    stamp.write_text(" ".join([state, *extras]))


def works(code: str) -> bool:
    """An environment breaks when the Python that made it is removed, or when its making was cut short."""
    try:
        return subprocess.run([PYTHON, "-c", code], capture_output=True).returncode == 0
    except OSError:
        return False


def make_environment() -> None:
    try:
        VENV.mkdir(exist_ok=True)
    except OSError as error:
        sys.exit(f"Nothing can be installed in {ROOT} ({error.strerror}). Move this folder to one of your own.")
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install the package python3-venv.")


def hand_over(command: "list[str]") -> int:
    """Become the command where the system allows, so that signals reach it directly."""
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:
            continue  # The child got it too, and is shutting down.


def test(words: "list[str]") -> int:
    os.chdir(ROOT)
    chosen = [] if "--all" in words else ["-m", "not slow"]
    if "--quick" in words:
        chosen += QUICK_TESTS
    else:
        subprocess.call([PYTHON, "-m", "tests.chromium"])
    options = [word for word in words if word not in ("--all", "--quick")]
    spread = ["--numprocesses=auto", "--dist=loadfile", "--no-loadscope-reorder"]
    return hand_over([PYTHON, "-m", "pytest", *spread, *chosen, *options])


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Twinsift needs Python 3.11 or newer, and this is {sys.version.split()[0]}. See python.org.")
    extras = {"semantic"} if "--semantic" in words else set()
    words = [word for word in words if word != "--semantic"]
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if words[:1] == ["lint"]:
        install(extras | {"lint", "test"})
        return max(subprocess.call([str(PROGRAMS / tool), *rest], cwd=ROOT) for tool, *rest in CHECKS)
    if words[:1] == ["tidy"]:
        install(extras | {"lint"})
        return max(subprocess.call([str(PROGRAMS / "ruff"), *fix, *words[1:]], cwd=ROOT) for fix in FIXES)
    if words[:1] == ["test"]:
        install(extras | {"test"})
        return test(words[1:])
    install(extras)
    return hand_over([PYTHON, "-P", "-m", "webapp", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
