import asyncio
import csv
import io
import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

import hubwalk
from hubwalk.cli import commands
from hubwalk.config.settings import SETTINGS
from hubwalk.core.records import CAPTURED_STATES, MEANINGS, Outcome, State
from support import FAST, HUBWALK, ROOT, crawl, run, run_json


def test_the_main_job(web, tmp_path):
    examples = [f"--example={url}" for url in web.examples("birds")]
    crawled = run("crawl", "my birds", *examples, "--max-pages", 120, *FAST, cwd=tmp_path)
    assert (crawled.returncode, crawled.stdout) == (0, "")
    assert "120 pages requested" in crawled.stderr
    assert "Next: hubwalk rank 'my birds' --level host" in crawled.stderr
    ranked = run("rank", "my birds", "--level", "host", "--top", 3, cwd=tmp_path)
    header, *rows = (line.split() for line in ranked.stdout.splitlines())
    assert (header, len(rows), rows[0][0]) == (["node", "score", "crawled"], 3, "bird-atlas.test")
    assert run("export", "my birds", "hosts.gexf", cwd=tmp_path).returncode == 0
    assert 'id="bird-atlas.test"' in (tmp_path / "hosts.gexf").read_text()


@pytest.mark.scenario
def test_the_demo_runs_twice_without_overwriting(tmp_path):
    for name in "hubwalk-demo", "hubwalk-demo-2":
        result = run("demo", cwd=tmp_path)
        shares = {
            line.split()[0]: line.split()[1] for line in result.stdout.splitlines() if "%" in line
        }
        assert int(shares["focused"][:-1]) > 1.7 * int(shares["breadth-first"][:-1])
        assert "bird-atlas.test" in result.stdout
        assert hubwalk.open(tmp_path / name).status().pages == 200
        assert f"{name}/report.html" in result.stderr
        assert "bird-atlas.test" in (tmp_path / name / "report.html").read_text()


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("pages", "url outcome status fetched_at title text relevance relevant duplicate_of"),
        ("links", "source target anchor rel region"),
        ("rank", "node score crawled"),
        ("hits", "node hub authority crawled"),
        ("edges", "source target weight links source_pages"),
        ("communities", "node community name inside outside"),
    ],
)
def test_all_formats_hold_the_same_rows(birds, command, fields):
    folder, fields = birds[0].folder, fields.split()
    rows = run_json(command, folder)
    assert list(rows[0]) == fields
    assert (
        list(map(json.loads, run(command, folder, "--format", "jsonl").stdout.splitlines())) == rows
    )
    table = list(csv.reader(io.StringIO(run(command, folder, "--format", "csv").stdout)))
    assert [row[0] for row in table] == [fields[0], *(row[fields[0]] for row in rows)]
    lines = run(command, folder).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [row[0] for row in table]


def test_status_and_why(birds):
    snapshot, served = birds
    status = run_json("status", snapshot.folder)
    assert (status["pages"], status["outcomes"]["ok"], status["stop_reason"]) == (
        150,
        150,
        "max_pages",
    )
    assert status["links"] == len(list(snapshot.links()))
    assert "reached --max-pages" in run("status", snapshot.folder).stdout

    url = list(snapshot.pages())[-1].url
    path = run_json("why", snapshot.folder, url.removeprefix("http://"))["path"]
    assert path[0]["url"] in served.examples("birds")
    assert (path[0]["via"], path[-1]["url"]) == ("example", url)
    assert (path[-2]["url"], url, path[-1]["anchor"]) in [link[:3] for link in snapshot.links()]
    assert path[-1]["anchor"] in run("why", snapshot.folder, url).stdout


def test_extract_prints_what_it_can_and_reports_the_rest(tmp_path):
    (tmp_path / "a.html").write_bytes(
        "<meta charset=cp1252><title>Héron</title><p>Text".encode("cp1252")
    )
    result = run("extract", "missing.html", "a.html", "--format", "json", cwd=tmp_path)
    assert json.loads(result.stdout) == [{"path": "a.html", "title": "Héron", "text": "Text"}]
    assert (result.returncode, result.stderr.count("missing.html")) == (1, 1)


def test_flags_win_over_the_file_which_wins_over_defaults(site, folder, tmp_path):
    (tmp_path / "my.toml").write_text("max_pages = 7\nmax_depth = 2\n")
    (tmp_path / "seeds.txt").write_text(site.page("b.test/"))
    files = "--config", tmp_path / "my.toml", "--seeds", tmp_path / "seeds.txt"
    run("crawl", folder, site.page("a.test/"), *files, "--max-pages", 5, *FAST)
    settings = hubwalk.open(folder).settings
    assert (settings.max_pages, settings.max_depth, settings.concurrency) == (5, 2, 64)
    assert sorted(site.requested) == ["a.test/", "b.test/"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("crawl new http://[broken", 2, "not a web URL"),
        ("crawl new", 2, "nowhere to start"),
        ("crawl http://a.test/", 2, "Name a folder"),
        ("crawl new a.test --max-page 5", 2, "--max-pages"),
        ("crawl new a.test --delay soon", 2, "delay cannot be 'soon'"),
        ("crawl new a.test --config bad.toml", 2, "Did you mean max_pages"),
        ("crawl new a.test --strategy focused", 2, "needs a topic"),
        ("crawl new --seeds missing.txt", 1, "missing.txt"),
        ("crawl new a.test --example missing.html", 1, "missing.html"),
        ("crawl papers a.test", 1, "not a snapshot"),
        ("crawl bad.toml a.test", 1, "is a file"),
        ("demo papers", 1, "already exists"),
        ("status papers", 1, "not a snapshot"),
        ("pages new", 1, "does not exist"),
        ("rank missing.csv", 1, "missing.csv"),
        ("links broken", 1, "not a database"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(tmp_path, arguments, status, cause):
    (tmp_path / "bad.toml").write_text("max_pgaes = 5")
    for folder, name in ("papers", "thesis.txt"), ("broken", "catalogue.sqlite"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("Chapter one. " * 50)
    before = sorted(tmp_path.rglob("*"))
    resolve = ["--resolve", "*:127.0.0.1"] if arguments.startswith("crawl") else []
    result = run(*arguments.split(), *resolve, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert cause in result.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_a_crawl_that_fetched_nothing_says_why(site, folder):
    result = run("crawl", folder, site.redirect("a.test/", "b.test/"), *FAST)
    assert f"redirects to {site.url('b.test/')}: outside the crawl's sites" in result.stderr


def test_a_newer_format_is_refused(birds, folder):
    shutil.copytree(birds[0].folder, folder)
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(hubwalk.HubwalkError, match="Upgrade hubwalk"):
        hubwalk.open(folder)


def test_reading_changes_no_file(birds):
    snapshot, _ = birds

    def contents():
        return {path: path.read_bytes() for path in snapshot.folder.rglob("*") if path.is_file()}

    before = contents()
    assert snapshot.status().ok == len(list(snapshot.pages())) < snapshot.graph().node_count
    assert contents() == before


def test_crawled_text_cannot_steer_a_terminal(site, folder):
    crawl(folder, site.respond("a.test/", "<title>\x1b]0;owned\x07[red]</title>"))
    table = run("pages", folder).stdout
    assert "owned" in table
    assert "\x1b" not in table


def test_progress_is_plain_lines_in_a_pipe_and_a_panel_on_a_terminal(web, tmp_path):
    options = [f"--example={web.examples('birds')[0]}", *FAST, "--delay", "0.3", "--max-time", "3"]
    piped = run("crawl", tmp_path / "piped", *options).stderr
    screen, terminal = pty.openpty()
    command = [*HUBWALK, "crawl", tmp_path / "live", *options]
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        os.close(terminal)
        live = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                live += chunk
    os.close(screen)
    for words in "pages/s", "on topic", "ready", "error", "waiting for":
        assert words in piped
        assert words in live.decode()
    assert "\x1b[" in live.decode()
    assert "\x1b" not in piped


def test_crawl_works_inside_a_running_event_loop(site, folder):
    async def notebook_cell():
        return crawl(folder, site.page("a.test/"))

    assert asyncio.run(notebook_cell()).status().ok == 1


def test_help_imports_nothing_heavy():
    code = "import sys, hubwalk.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"numpy", "scipy", "sklearn", "aiohttp", "rich"} & set(modules)


def test_commands_settings_and_outcomes_are_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    assert set(MEANINGS) == {*Outcome, *(it.label for it in State if it not in CAPTURED_STATES)}
    for name in commands.commands:
        assert f"`hubwalk {name}" in manual
    for name in *SETTINGS, *MEANINGS:
        assert f"`{name}`" in manual
