import csv
import io
import shutil
import subprocess

import pytest
from scipy.stats import binomtest

import hubwalk
from hubwalk.core.errors import InputError, UsageError
from support import FAST, HUBWALK, crawl, generated_web, pages_asked, run, run_json, wait_until

pytestmark = pytest.mark.scenario


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The examples are about birds and sailing, and only birds are meant."""
    with generated_web() as web:
        examples = web.examples("birds", 3) + web.examples("sailing", 1)
        folder = tmp_path_factory.mktemp("mixed")
        crawl(folder, examples=examples, strategy="bfs", max_pages=200)
        return folder, {web.url(page): page.topic for page in web.web.pages.values()}


@pytest.fixture
def snapshot(mixed, folder):
    """With no server behind it."""
    return hubwalk.open(shutil.copytree(mixed[0], folder))


def urls_about(topic, snapshot, topics):
    examples = snapshot.settings.examples
    return [it.url for it in snapshot.pages() if topics[it.url] == topic and it.url not in examples]


def marked(snapshot):
    return {page.url for page in snapshot.pages(relevant=True)}


def test_labels_score_the_stored_pages_again_and_can_be_taken_back(snapshot, mixed):
    before, music = marked(snapshot), urls_about("music", snapshot, mixed[1])
    assert not before & {*music}
    assert snapshot.label(dict.fromkeys(music[:6], True)) == 6
    assert len(marked(snapshot) & {*music}) > 0.8 * len(music)
    assert (snapshot.status().labels, snapshot.why(music[0]).label) == (6, True)
    assert snapshot.label(dict.fromkeys(music[:6], True)) == 0
    snapshot.label(dict.fromkeys(music[:6]))
    assert marked(snapshot) == before
    assert snapshot.verify().ok


def test_the_most_uncertain_come_first_and_come_back_as_a_csv(snapshot, mixed, tmp_path):
    result = run("label", snapshot.folder, "--top", 25, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    doubts = sorted(abs(page.relevance - 0.5) for page in snapshot.pages())
    assert [abs(float(row["relevance"]) - 0.5) for row in rows] == doubts[:25]
    with (tmp_path / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(it | {"label": mixed[1][it["url"]] == "birds"} for it in rows)
    assert "25 labels saved" in run("label", snapshot.folder, tmp_path / "labels.csv").stderr
    assert not marked(snapshot) & {*urls_about("sailing", snapshot, mixed[1])}
    assert marked(snapshot) >= {*urls_about("birds", snapshot, mixed[1])}
    assert not {it.url for it in snapshot.labelling().uncertain(25)} & {it["url"] for it in rows}


def test_the_terminal_takes_answers_skips_and_undoes(snapshot):
    first = snapshot.labelling().uncertain(1)[0]
    result = subprocess.run(
        [*HUBWALK, "label", snapshot.folder],
        input="y\nu\nwhat\nN\ns\nyes\n",
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "2 labels saved" in result.stderr) == (0, True)
    labels = run_json("label", snapshot.folder, "--list")
    assert [it["label"] for it in labels] == [False, True]
    assert labels[0]["url"] == first.url


def test_a_random_sample_gives_precision_with_an_exact_interval(snapshot):
    labelling = snapshot.labelling()
    snapshot.label({labelling.uncertain(1)[0].url: False})
    assert labelling.precision() is None
    population = marked(snapshot) - {*snapshot.settings.examples}
    sample = [it.url for it in labelling.sample(20)]
    assert {*sample} < population
    assert [it.url for it in labelling.sample(20)] == sample
    labelling.add(dict.fromkeys(sample[::2], True))
    assert labelling.precision() is None  # scattered labels are no sample
    labelling.add({url: at < 15 for at, url in enumerate(sample) if at != 3})
    assert labelling.precision()[:3] == pytest.approx(
        (14 / 19, binomtest(14, 20).proportion_ci().low, binomtest(15, 20).proportion_ci().high)
    )
    snapshot.label({url: at < 15 for at, url in enumerate(sample)})
    found = run_json("label", snapshot.folder, "--precision")
    assert (found["estimate"], found["labelled"], found["population"]) == (
        0.75,
        20,
        len(population),
    )
    assert (found["low"], found["high"]) == pytest.approx(binomtest(15, 20).proportion_ci())


@pytest.mark.parametrize(
    "layout",
    [
        "url,label\n{},yes\n{},no\n",
        "\ufeffsep=;\r\nMe, May\r\n\r\nNote;Relevant?;Page URL\r\na;WAHR;{}\r\n;;\r\nb;0;{}",
        "{}\tY\n# later\n{}\tOff-topic\n",
        "1 {}\n0 {}\n",
        'url,relevant,label,text\n{},no,TRUE,"a\n\n# b"\n{},yes,false,x\nhttp://a.test/,yes,,',
    ],
)
def test_a_table_of_labels_as_people_save_it(snapshot, mixed, tmp_path, layout):
    urls = urls_about("music", snapshot, mixed[1])[:2]
    (tmp_path / "labels.csv").write_bytes(layout.format(*urls).encode())
    snapshot.label(tmp_path / "labels.csv")
    assert [it[:2] for it in snapshot.labelling().labelled()] == [(urls[0], True), (urls[1], False)]


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("url,label\n{0},yes\n{1},maybe so\n", "line 3: 'maybe so' is no label"),
        ("url,label\n{0},yes\nhttp://far.test/,no\n", "line 3: .* was not fetched"),
        ("url,label\n{0},yes\n{0},no\n", "both ways"),
        ("url,label\n{0},yes\n{2},no\n", "--counter-example"),
        ("{0},1,0\n{1},0,1\n", "several columns that could be the label"),
        ("url,relevant,correct\n{0},true,no\n", "Head it with label"),
        ("url,not relevant\n{0},yes\n", "Head it with label"),
        ("url,depth\n{0},0\n{1},1\n", "Head it with label"),
        ("url,label\n{0},\n", "no yes or no"),
    ],
)
def test_a_faulty_table_saves_nothing(snapshot, mixed, tmp_path, layout, message):
    urls = *urls_about("music", snapshot, mixed[1])[:2], snapshot.settings.examples[0]
    (tmp_path / "labels.csv").write_text(layout.format(*urls))
    with pytest.raises(InputError, match=message):
        snapshot.label(tmp_path / "labels.csv")
    assert snapshot.status().labels == 0


def test_a_label_follows_a_redirect_and_needs_a_topic(site, folder):
    target = site.page("a.test/new", text="Onion soup")
    snapshot = crawl(folder, moved := site.redirect("a.test/old", "/new"))
    with pytest.raises(UsageError, match="without a topic"):
        snapshot.label({moved: True})
    crawl(folder, topic="herons").label({moved: True})
    assert marked(snapshot) == {target}


def test_a_resumed_crawl_steers_by_the_labels(web, folder):
    snapshot = crawl(folder, examples=web.examples("birds", 1), strategy="bfs", max_pages=80)
    topics = {web.url(page): page.topic for page in web.web.pages.values()}
    pages = [page.url for page in snapshot.pages()][1:]
    snapshot.labelling().add({url: topics[url] == "music" for url in pages})
    web.log.clear()
    crawl(folder, strategy="focused", max_pages=160)
    assert web.harvest("music") > 0.6
    assert {url for url in pages if topics[url] == "music"} == marked(snapshot) & {*pages}


def test_a_running_crawl_learns_from_labels(web, folder):
    examples = [f"--example={url}" for url in web.examples("birds")]
    command = [*HUBWALK, "crawl", folder, *examples, *FAST, "--strategy=bfs", "--delay=1", "-q"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: len(pages_asked(web)) > 60)
            snapshot = hubwalk.open(folder)
            topics = {web.url(page): page.topic for page in web.web.pages.values()}
            wait_until(lambda: len(urls_about("music", snapshot, topics)) > 7)
            music = urls_about("music", snapshot, topics)
            flags = [f"--relevant={url}" for url in music[:5]]
            assert "The running crawl learns" in run("label", folder, *flags).stderr
            wait_until(lambda: marked(snapshot) >= {*music})
            assert process.poll() is None
        finally:
            process.terminate()
