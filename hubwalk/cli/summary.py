"""A crawl's state in words, and what to try next."""

from typing import TYPE_CHECKING

from hubwalk.cli.output import counted, quoted
from hubwalk.core.records import DRY_TOPIC, MEANINGS, SERVER_STATES

if TYPE_CHECKING:
    from hubwalk.comparing import Diff
    from hubwalk.core.records import Progress
    from hubwalk.labelling import Precision
    from hubwalk.snapshot import Snapshot, Status

_STOPS = {
    "max_pages": "reached --max-pages",
    "max_bytes": "reached --max-bytes",
    "max_time": "reached --max-time",
    "exhausted": "nothing in scope is left to fetch",
    "topic_dry": "the topic has dried up",
    "no_network": "the network stayed down for 12 hours",
    "interrupted": "interrupted",
    "done": "done",
}


def size(count: float) -> str:
    for unit in "bytes", "kB", "MB", "GB":
        if count < 1000:
            return f"{count:.{0 if unit == 'bytes' else 1}f} {unit}"
        count /= 1000
    return f"{count:.1f} TB"


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{second:02d}"


def share_on_topic(counts: "Progress | Status") -> str | None:
    """None without a topic, or before the first page."""
    return (
        None if counts.relevant is None or not counts.ok else f"{counts.relevant / counts.ok:.0%}"
    )


def precision_in_words(precision: "Precision") -> str:
    estimate, low, high, labelled, drawn, population, drawn_at = precision
    sample = f"{labelled:,} of {drawn:,}" if labelled < drawn else f"{drawn:,}"
    return (
        f"{estimate:.0%} (95% interval {low:.0%} to {high:.0%}), from {sample} drawn among the "
        f"{population:,} pages marked relevant on {drawn_at:%Y-%m-%d at %H:%M}Z"
    )


def state_of(status: "Status") -> str:
    if status.state == "running":
        rate = f" at {status.pages_per_s:.1f} pages/s" if status.pages_per_s is not None else ""
        return f"running{rate}, waiting for {status.waiting_for or 'its first commit'}"
    if status.stop_reason is None:
        return f"killed or failed; `hubwalk {status.command}` resumes it"
    if status.command != "crawl" and status.stop_reason in ("done", "exhausted"):
        return f"stopped: its last {status.command} is done"
    return f"stopped: {_STOPS[status.stop_reason]}"


def closing_summary(snapshot: "Snapshot", *, interrupted: bool = False) -> str:
    status, folder = snapshot.status(), quoted(snapshot.folder)
    results = [f"{status.ok:,} fetched from {counted(status.hosts, 'host')}"]
    if share := share_on_topic(status):
        results.append(f"{status.relevant:,} on topic ({share})")
    results += counted(status.errors, "error"), size(status.bytes), f"{status.queued:,} queued"
    lines = [
        f"Stopped: {_STOPS.get('interrupted' if interrupted else status.stop_reason or '')}.",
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
