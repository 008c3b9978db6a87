"""The tables behind shell parsing and the ledger's steps. Each is read on first use."""

from functools import cache
from pathlib import Path
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def index(name: str, section: str) -> dict[str, str]:
    """A section of `label = "item, item"` rows turned round: the label of each item."""
    return {item.strip(): label for label, items in table(name)[section].items() for item in items.split(",")}
