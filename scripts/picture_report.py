"""Run the demo, and save the top of its report as the README's picture. It needs Chromium."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import hubwalk

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = hubwalk.run_demo(folder).report
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=["--host-resolver-rules=MAP * ~NOTFOUND"],
            )
            tab = browser.new_page(viewport={"width": 1200, "height": 885})
            tab.goto(report.as_uri())
            tab.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
