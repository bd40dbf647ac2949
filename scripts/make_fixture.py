"""Write a small snapshot of the demo web, and what it reads as, for every later version to open.

Run it once for each new format. The files of earlier formats stay as they are.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import hubwalk
from hubwalk.store.schema import FORMAT_VERSION, LOCK

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))


def main() -> None:
    from support import crawl, generated_web

    with tempfile.TemporaryDirectory() as scratch, generated_web() as served:
        folder = Path(scratch)
        snapshot = crawl(folder / "snapshot", examples=served.examples("birds", 3), max_pages=25)
        hubwalk.recrawl(snapshot.folder, max_pages=10)
        snapshot.label({list(snapshot.pages())[-1].url: False})
        expected = {
            "pages": [
                [it.url, it.outcome, it.title, it.text, it.relevance] for it in snapshot.pages()
            ],
            "links": list(snapshot.links()),
            "outcomes": snapshot.status().outcomes,
            "ranks": snapshot.rank("host").as_dict(),
        }
        (folder / "expected.json").write_text(json.dumps(expected))
        (snapshot.folder / LOCK).unlink(missing_ok=True)
        name = ROOT / "tests" / "snapshots" / f"format-{FORMAT_VERSION}"
        print(shutil.make_archive(str(name), "zip", folder), "by hubwalk", hubwalk.__version__)


if __name__ == "__main__":
    main()
