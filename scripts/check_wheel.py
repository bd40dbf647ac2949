"""Compare the wheel with the tree: a package left out of it still works in a checkout."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOT_SHIPPED = {"bench", "docs", "scripts", "tests"}


def tree_files() -> list[Path]:
    """What git tracks or would track."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [Path(name) for name in names.split("\0") if (ROOT / name).is_file()]


def build_wheel(scratch: Path) -> Path:
    """From a copy and by way of the sdist, so that no earlier build can leak into it."""
    for path in tree_files():
        (scratch / "tree" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, scratch / "tree" / path)
    command = [sys.executable, "-m", "build", "--outdir", scratch / "dist", scratch / "tree"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=scratch)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return next((scratch / "dist").glob("*.whl"))


def main() -> None:
    files = tree_files()
    folders = {path.parts[0] for path in files if path.suffix == ".py"} - NOT_SHIPPED
    expected = {
        (path if path.parts[0] == "hubwalk" else "hubwalk" / path).as_posix()
        for path in files
        if path.parts[0] in folders
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(build_wheel(Path(scratch))) as wheel,
    ):
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    if shipped != expected:
        sys.exit(
            f"Missing from the wheel: {sorted(expected - shipped)}\n"
            f"In the wheel, but not in the tree: {sorted(shipped - expected)}"
        )
    print(f"The wheel holds the tree's {len(shipped)} files.")


if __name__ == "__main__":
    main()
