"""The agents that a light follows, from their names as people type them."""

import re
from collections.abc import Iterable

from andon.lights.settings import name_key

EVERY_AGENT = ("all", "*")
TYPO_SIMILARITY = 0.8
PRODUCT_SUFFIX = re.compile(r"(cli|code|coding|agent)+")


def agents_named(typed: Iterable[str]) -> list[str]:
    """The names that sessions have on the board. Empty means all. Raises `ValueError` for a misspelt agent.

    A name that is like no installed agent's is kept, since `andon emit` and `andon run` take any.
    """
    items = [item.strip() for text in typed for item in re.split("[,;]", text) if item.strip()]
    if not items or any(item.casefold() in EVERY_AGENT for item in items):
        return []
    spellings = _spellings()
    return list(dict.fromkeys(name for item in items for name in _names_in(item, spellings)))


def unknown_among(names: Iterable[str]) -> list[str]:
    """The names that stand for no installed agent."""
    spellings = _spellings()
    known = set(spellings.values())
    return [name for name in names if known.isdisjoint(_names_in(name, spellings))]


def _spellings() -> dict[str, str]:
    from andon.agents import AGENTS

    spellings = {}
    for agent in AGENTS.values():
        for spelling in (agent.name, agent.title, *agent.spoken_names):
            spellings[_letters(spelling)] = agent.name
        spellings.update({_letters(variant): variant for variant in agent.variant_colors})
    return spellings


def _names_in(item: str, spellings: dict[str, str]) -> list[str]:
    letters = _letters(item)
    if letters in spellings:
        return [spellings[letters]]
    among_words = [spellings[word] for word in map(_letters, item.split()) if word in spellings]
    if among_words:
        return among_words
    for spelling, name in spellings.items():
        if letters.startswith(spelling) and PRODUCT_SUFFIX.fullmatch(letters.removeprefix(spelling)):
            return [name, name_key(item)]  # A script may report under the longer name.
    from difflib import get_close_matches  # A name that is spelt right never needs it.

    similar = get_close_matches(letters, spellings, cutoff=TYPO_SIMILARITY)
    is_derived = any(spelling in letters for spelling in similar)
    if similar and not is_derived:
        raise ValueError(f"{item!r} is not an agent that andon knows: write {spellings[similar[0]]}")
    return [name_key(item)]


def _letters(name: str) -> str:
    return name_key(name).replace("-", "")
