"""The stored texts that a topic is learned from and that it scores: queries, for any connection."""

from hubwalk.core.records import TEXT_FOR_TOPIC, Outcome

Text = tuple[int, str, str]  # capture id, title, and the start of the text

_TEXT = f"title, substr(text, 1, {TEXT_FOR_TOPIC})"
_IS_ORIGINAL = "NOT EXISTS (SELECT 1 FROM latest_duplicates AS copy WHERE copy.capture_id = c.id)"
_IS_SCORED = f"outcome = '{Outcome.OK}' AND {_IS_ORIGINAL}"
# A topic is learned from the pages as they stand, and also scores what they were before.
SCORABLE = f"SELECT id FROM latest_captures AS c WHERE {_IS_SCORED}"
SCORED = f"SELECT id FROM captures AS c WHERE {_IS_SCORED}"
UNSCORED = "id NOT IN (SELECT capture_id FROM scores)"
# Takes a URL id. An example that has gone since still shows what the user meant.
LAST_PAGE = (
    f"SELECT id FROM captures WHERE url_id = ? AND outcome = '{Outcome.OK}' "
    "ORDER BY fetched_at DESC LIMIT 1"
)
# Takes the capture id to go on from.
ORIGINALS = (
    "SELECT id, canonical, sketch FROM sketches JOIN captures ON id = capture_id "
    "WHERE capture_id > ? AND id NOT IN (SELECT capture_id FROM duplicates) ORDER BY capture_id"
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
        f"({SCORED} AND {condition} AND id > ? ORDER BY id LIMIT ?) ORDER BY capture_id"
    )
