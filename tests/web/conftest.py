import shutil
from contextlib import ExitStack

import pytest

import hubwalk
from archives import page, record


@pytest.fixture
def serve():
    """Starts workbenches, which are closed after the test."""
    with ExitStack() as stack:
        yield lambda source, **options: stack.enter_context(
            hubwalk.serve(source, **{"port": 0, **options})
        )


@pytest.fixture
def aged(birds, folder):
    """A copy of the demo's crawl, in which two linked pages also have captures of other years."""
    shutil.copytree(birds[0].folder, folder)
    link = next(
        it
        for it in birds[0].links(content_links=True)
        if it.source != it.target and birds[0].why(it.target).outcome == "ok"
    )
    (archive := folder.with_name("old.warc.gz")).write_bytes(
        record(link.source, page("Then", "A dodo was seen.", (link.target, "onward")), "2011-05-01")
        + record(link.target, page("Too early", "Nothing yet."), "2005-01-01")
        + record(link.target, page("Soon after", "The dodo has gone."), "2011-06-01")
    )
    hubwalk.import_archives(folder, archive)
    return hubwalk.open(folder), link
