"""Run the demo outside the checkout, installed from a wheel and from the last commit by git URL."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from check_wheel import ROOT, build_wheel

USERS_OWN_FILES = ["analysis.py", "config.py", "core.py", "crawler.py", "store.py"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        venv.create(scratch / "venv", with_pip=True)
        programs, home = scratch / "venv" / "bin", scratch / "home"
        home.mkdir()
        for name in USERS_OWN_FILES:
            (home / name).write_text("raise SystemExit(f'{__file__} was imported')\n")

        def run(*command: object) -> str:
            return subprocess.run(
                command, cwd=home, check=True, stdout=subprocess.PIPE, text=True
            ).stdout

        for source in build_wheel(scratch), f"git+{ROOT.resolve().as_uri()}":
            run(programs / "pip", "install", "--quiet", "--no-compile", source)
            # `python -m` puts the current folder on the path, as a notebook does.
            for command in [programs / "hubwalk"], [programs / "python", "-m", "hubwalk"]:
                harvests = json.loads(run(*command, "demo", "--format", "json"))["harvests"]
                if harvests["focused"] <= harvests["breadth-first"]:
                    sys.exit(f"Installed from {source}, the demo gave {harvests}.")
            print(f"The demo runs when installed from {source}.")
            run(programs / "pip", "uninstall", "--quiet", "--yes", "hubwalk")


if __name__ == "__main__":
    main()
