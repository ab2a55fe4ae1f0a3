"""The one error that bad input raises, and helpers that word it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and the cure."""


class Problems:
    """Gathers faults, so that the user hears of all of them at once."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, message: str) -> None:
        if message not in self.found:
            self.found.append(message)

    @contextmanager
    def gather(self) -> Iterator[None]:
        """Note an InputError raised inside, and carry on."""
        try:
            yield
        except InputError as error:
            for message in getattr(error, "problems", [str(error)]):
                self.add(message)

    def refuse(self) -> None:
        """Raise one InputError for everything noted, if anything was."""
        if len(self.found) == 1:
            raise InputError(self.found[0])
        if self.found:
            error = InputError("\n- ".join([f"{len(self.found)} problems:", *self.found]))
            error.problems = self.found  # type: ignore[attr-defined]
            raise error


def listing(items: Iterable[object], most: int = 40) -> str:
    """Items joined by commas, cut short after `most`."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(word: str, known: Sequence[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    nearest = get_close_matches(word, known, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {listing(known)}."
