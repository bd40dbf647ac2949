from hubwalk.core.steps import Stepwise, in_step


@Stepwise
def spell(word, log):
    for letter in word:
        log.append(letter)
        yield len(word)
    return word.upper()


def test_pieces_take_each_step_together_as_far_as_there_is_room():
    log = []
    pieces = [spell.steps(word, log) for word in ("abc", "", "de", "fg", "h")]
    assert in_step(pieces, room=5) == ["ABC", "", "DE", "FG", "H"]
    assert "".join(log) == "adbec" + "fhg"


def test_it_is_also_a_plain_function():
    assert spell("abc", log=[]) == "ABC"
