"""How a crawl ended, and what to try next."""

from typing import TYPE_CHECKING

from hubwalk.cli.output import quoted
from hubwalk.core.records import DRY_TOPIC, MEANINGS, SERVER_STATES
from hubwalk.wording import STOPS, counted, share_on_topic, size, state_of

if TYPE_CHECKING:
    from hubwalk.comparing import Diff
    from hubwalk.snapshot import Snapshot


def closing_summary(snapshot: "Snapshot", *, interrupted: bool = False) -> str:
    status, folder = snapshot.status(), quoted(snapshot.folder)
    results = [f"{status.ok:,} fetched from {counted(status.hosts, 'host')}"]
    if share := share_on_topic(status):
        results.append(f"{status.relevant:,} on topic ({share})")
    results += counted(status.errors, "error"), size(status.bytes), f"{status.queued:,} queued"
    lines = [
        f"Stopped: {STOPS.get('interrupted' if interrupted else status.stop_reason or '')}.",
        f"{counted(status.pages, 'page')} requested: {', '.join(results)}.",
    ]
    if status.is_dry:
        lines.append(DRY_TOPIC + " It has dried up." * (status.stop_reason != "topic_dry"))
    if unreached := sum(status.outcomes.get(state.label, 0) for state in SERVER_STATES):
        servers = counted(len(status.troubles), "failing server")
        lines.append(f"{counted(unreached, 'URL')} left on {servers}; a resumed crawl tries again.")
    if status.traps:
        cut, traps = counted(status.outcomes["trap"], "URL"), counted(len(status.traps), "trap")
        lines.append(f"{cut} cut in {traps}; `hubwalk status {folder}` lists what and why.")
    if private := status.outcomes.get("private_address"):
        lines.append(f"{counted(private, 'URL')} left out: {MEANINGS['private_address']}.")
    if interrupted:
        return "\n".join([*lines, f"Resume: hubwalk crawl {folder}"])
    if not status.ok and status.settings.seeds:
        start = status.settings.seeds[0]
        lines += _why_nothing(snapshot, start)
        return "\n".join([*lines, f"Next: hubwalk why {folder} {quoted(start)}"])
    level = " --level host" if status.hosts > 1 else ""
    lines.append(f"Next: hubwalk rank {folder}{level}")
    if status.stop_reason in ("max_pages", "topic_dry") and status.queued:
        lines.append(f"More: hubwalk crawl {folder} --max-pages {2 * status.pages}")
    return "\n".join(lines)


def recrawl_summary(snapshot: "Snapshot", diff: "Diff") -> str:
    status, folder = snapshot.status(), quoted(snapshot.folder)
    counts = [f"{count:,} {name.replace('_', ' ')}" for name, count in diff.counts.items() if count]
    is_cut = status.stop_reason != "exhausted"
    lines = [
        f"{state_of(status).capitalize()}." if is_cut else "Done.",
        f"Pages: {', '.join(counts) or 'none'}.",
    ]
    if private := sum(it.detail == MEANINGS["private_address"] for it in diff.pages("blocked")):
        lines.append(f"{counted(private, 'URL')} left out: {MEANINGS['private_address']}.")
    lines.append(f"Next: hubwalk diff {folder}")
    if status.queued:
        budget = max(status.max_pages, 2 * status.pages)
        lines.append(
            f"For the {status.queued:,} queued: hubwalk crawl {folder} --max-pages {budget}"
        )
    return "\n".join(lines)


def _why_nothing(snapshot: "Snapshot", start: str) -> list[str]:
    story, seen = snapshot.why(start), {start}
    while story.attempts and (target := story.attempts[-1].redirect_to) and target not in seen:
        seen.add(target)
        story = snapshot.why(target)
    subject = start if story.url == start else f"{start} redirects to {story.url}"
    detail = f" ({story.detail})" if story.detail else ""
    return [f"No page was fetched. {subject}: {story.meaning}{detail}."]
