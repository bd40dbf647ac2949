"""Errors that a user can act on. Each message is one line: the cause, then the remedy."""

from hubwalk.core.records import Outcome


class HubwalkError(Exception):
    """Base of every error that hubwalk raises on purpose."""


class UsageError(HubwalkError, ValueError):
    """A wrong call: a malformed URL, an unknown setting, a value out of range."""


class InputError(HubwalkError):
    """A file is missing, or does not hold what it should."""


class SnapshotError(HubwalkError):
    """A folder cannot be opened or written as a snapshot."""


class SnapshotInUse(SnapshotError):
    """Another crawl is writing to the snapshot."""


class BodyWithheld(SnapshotError):
    """A capture came from an export without page bodies."""


class CrawlError(HubwalkError):
    """A crawl cannot go on: none of its examples loaded, or its proxy does not work."""


class PagePastLimit(HubwalkError):
    """A page that is not parsed, as it would cost more than any real one does."""

    def __init__(self, outcome: Outcome, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome


class MayParseSlowly(Exception):
    """Only a process can be stopped in the middle of a parse, so this one needs its own."""


class NotConverged(HubwalkError):
    """An iterative method did not reach its tolerance."""
