"""Tell news from an echo: hosts deliver some events twice, and some send our own words back as a prompt."""

from agent_jev_hooks.events import Event, PromptEvent, ToolEvent
from agent_jev_hooks.facts import Entry
from agent_jev_hooks.state.book import Book
from agent_jev_hooks.verdicts import PREFIX

TWICE_SECONDS = 2.0
"""An event with no id that comes again this soon is a second delivery."""
SAME_ID_SECONDS = 60.0
"""Some models number their calls afresh in each turn, so an id from an earlier turn counts only this long."""


def is_echo(event: Event, entry: Entry, book: Book) -> bool:
    if isinstance(event, PromptEvent) and PREFIX in event.text:  # The reason for a blocked stop starts no new turn.
        last = _last_event(book)
        if last and last.kind == "stop":
            return True
    if isinstance(event, ToolEvent) and _ends_a_background_call(event):  # Each poll may report the end again.
        started = next((earlier for earlier in reversed(book.entries) if earlier.call_id == entry.call_id), None)
        return started is None or started.status != "running"
    earlier = book.by_key.get(entry.key)
    if earlier is None:
        return False
    age = abs(entry.time - earlier.time)
    if entry.call_id:
        return earlier.time >= book.turn_began or age < SAME_ID_SECONDS
    return age < TWICE_SECONDS and (isinstance(event, ToolEvent) or earlier is _last_event(book))


def _ends_a_background_call(event: ToolEvent) -> bool:
    return event.tool == "shell" and bool(event.call_id) and not (event.command or event.input)


def _last_event(book: Book) -> Entry | None:
    return next((entry for entry in reversed(book.entries) if entry.kind != "verdict"), None)
