"""The stored texts that a topic is learned from and that it scores: queries, for any connection."""

from hubwalk.core.records import TEXT_FOR_TOPIC, Outcome

Text = tuple[int, str, str]  # capture id, title, and the start of the text

_TEXT = f"title, substr(text, 1, {TEXT_FOR_TOPIC})"
SCORABLE = (
    f"SELECT id FROM latest_captures WHERE outcome = '{Outcome.OK}' "
    "AND id NOT IN (SELECT capture_id FROM duplicates)"
)
# Each takes a JSON list of ids.
TEXTS = (
    f"SELECT capture_id, {_TEXT} FROM contents "
    "WHERE capture_id IN (SELECT value FROM json_each(?)) ORDER BY capture_id"
)
TEXTS_OF_URLS = (
    f"SELECT id, url_id, {_TEXT} FROM latest_captures JOIN contents ON capture_id = id "
    f"WHERE url_id IN (SELECT value FROM json_each(?)) AND outcome = '{Outcome.OK}' ORDER BY id"
)


def texts_after(condition: str) -> str:
    """Takes the capture id to go on from, and a count."""
    return (
        f"SELECT capture_id, {_TEXT} FROM contents WHERE capture_id IN "
        f"({SCORABLE} AND {condition} AND id > ? ORDER BY id LIMIT ?) ORDER BY capture_id"
    )
