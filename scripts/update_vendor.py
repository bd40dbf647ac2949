"""Fetch the workbench's JavaScript libraries and their licences. It needs npm.

To update one, change its version here, run this, and then the tests.
"""

import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

VENDOR = Path(__file__).parents[1] / "hubwalk" / "web" / "static" / "vendor"
# Each package's file and our name for it. Those without are built into the others.
PACKAGES = {
    "sigma@3.0.3": ("dist/sigma.min.js", "sigma.js"),
    "graphology@0.26.0": ("dist/graphology.umd.min.js", "graphology.js"),
    "chart.js@4.6.5": ("dist/chart.umd.min.js", "chart.js"),
    "graphology-utils@2.5.2": None,
    "events@3.3.0": None,
    "@kurkle/color@0.6.6": None,
}
# Without WebGL, sigma.js throws while it loads.
WITH_WEBGL = 'if (document.createElement("canvas").getContext("webgl")) {\n%s\n}'


def main() -> None:
    licences = []
    for package, wanted in PACKAGES.items():
        with tempfile.TemporaryDirectory() as folder:
            command = ["npm", "pack", "--silent", "--ignore-scripts", package]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
                [name] = [it for it in archive.getnames() if re.match(r"(?i)[^/]+/licen[cs]e", it)]
                licences.append(f"{package}\n\n{archive.extractfile(name).read().decode().strip()}")
                if wanted:
                    code = archive.extractfile(f"package/{wanted[0]}").read().decode()
                    if re.search(r"(?i)</script|<!--", code):
                        raise SystemExit(f"{package} could not stand inside a report's <script>.")
                    code = re.sub(r"(?m)^//# sourceMappingURL=.*", "", code)
                    code = WITH_WEBGL % code.strip() if wanted[1] == "sigma.js" else code
                    (VENDOR / wanted[1]).write_text(f"{code.strip()}\n", "utf-8")
    (VENDOR / "LICENSES.txt").write_text(f"\n\n{'-' * 80}\n\n".join(licences) + "\n", "utf-8")


if __name__ == "__main__":
    main()
