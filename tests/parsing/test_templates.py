import random

from hubwalk.parsing.page import parse_page
from hubwalk.parsing.templates import lines_of, template_of, without_template
from support import prose

NOTICE = "Our reports are free to read because members like you pay for them. Please join us today."


def cleaned(bodies, titles=None):
    pages = [
        parse_page(f"<title>{title}</title><article>{body}</article>".encode())
        for title, body in zip(titles or range(len(bodies)), bodies, strict=True)
    ]
    template = template_of((page.title, lines_of(page.text, page.paths)) for page in pages)
    return [without_template(page.text, page.paths, template) for page in pages]


def test_what_repeats_at_one_place_goes_whatever_the_order():
    bodies = [f"<p>{prose(n)}.<p>{NOTICE}<p>{prose(-n - 1)}." for n in range(6)]
    expected = [f"{prose(n)}.\n{prose(-n - 1)}." for n in range(6)]
    order = random.Random(0).sample(range(6), 6)
    assert cleaned(bodies) == expected
    assert cleaned([bodies[n] for n in order]) == [expected[n] for n in order]


def test_the_same_words_at_another_place_stay():
    bodies = [f"<p>{prose(n)}.<p>{NOTICE}<p>{prose(-n - 1)}." for n in range(4)]
    bodies.append(f"<p>{prose(9)}.</p><blockquote><p>{NOTICE}</blockquote><p>{prose(10)}.")
    assert [NOTICE in text for text in cleaned(bodies)] == [False] * 4 + [True]


def test_a_few_pages_make_no_template():
    bodies = [f"<p>{prose(n)}.{f'<p>{NOTICE}' * (n < 3)}<p>{prose(-n - 1)}." for n in range(20)]
    assert NOTICE in cleaned(bodies[:2])[0]
    assert NOTICE not in cleaned(bodies[:3])[0]
    assert NOTICE in cleaned(bodies)[0]


def test_copies_and_versions_of_one_text_keep_it():
    article = f"<p>{prose(0)}.<p>{prose(1)}."
    dated = [f"{article}<p>Printed on 2021-04-0{n}." for n in range(5)]
    versions = [f"{article}<p>{prose(n + 2, 12)}." for n in range(5)]
    assert all(prose(0) in text for text in cleaned(dated) + cleaned(versions, ["Guide"] * 5))


def test_headings_labels_code_and_tables_stay():
    shared = (
        "<h2>Method</h2><p>Serves four.</p><p>{}.</p><pre>import birds, a library for counting"
        " birds in the field and at home</pre>"
        "<table><tr><th>Name of the bird<th>Count of its nests</table>"
    )
    bodies = [f"<p>{prose(n)}.{shared.format(prose(n + 9))}<p>{prose(-n - 1)}." for n in range(4)]
    for words in "Method", "Serves four", "import birds", "Name of the bird":
        assert words in cleaned(bodies)[0]
