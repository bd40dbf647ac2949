import random
import re

from hubwalk.core.words import find_words


def buckets(text):
    return find_words(text).buckets.tolist()


def test_words_start_where_a_regular_expression_says():
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(chance.choices("abZ9éЖ  ,.-\n—🙂", k=chance.randrange(40)))
        expected = [word.start() for word in re.finditer(r"\w+", text)]
        assert find_words(text).starts.tolist() == expected


def test_case_plural_and_long_endings_fold():
    assert buckets("Birds ÉTÉ ПТИЦА migration") == buckets("bird été птица migrating")
    assert len(set(buckets("bird bard bir as a été ete"))) == 7


def test_chinese_is_read_in_pairs():
    assert set(buckets("候鸟")[:1]) < set(buckets("观察候鸟迁徙"))
    assert buckets("DNA分析")[0] == buckets("dna")[0]
    assert not set(buckets("火车")) & set(buckets("观察候鸟迁徙"))
