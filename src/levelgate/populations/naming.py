"""Naming a population by the markers that set it apart from its siblings."""

from collections.abc import Iterable

import numpy as np

from levelgate.populations.profiles import DIM, NEGATIVE, POSITIVE, MarkerScales, Profile

Words = dict[int, str]  # By channel: "CD4+".

# By grade: alone, then below a larger sibling of the same grade, then above it.
_OF_MARKER = [("-", "--", "lo"), ("dim", "lo", "int"), ("+", "int", "hi")]
_OF_SCATTER = [
    ("lo", "(lowest)", "(lowish)"),
    ("int", "(lowish)", "(highish)"),
    ("hi", "(highish)", "(highest)"),
]
_MOST_POSITIVES, _MOST_WORDS = 2, 4  # Besides those of the parent.
_MINOR = 0.1  # A sibling with under this share of a population's events must set itself apart.


def word(scales: MarkerScales, channel: int, grade: int, side: int = 0) -> str:
    """`side` is 1 for below a sibling of the same grade, and 2 for above it."""
    endings = _OF_SCATTER if scales.panel.is_scatter[channel] else _OF_MARKER
    return scales.panel.labels[channel] + endings[grade][side]


def telling_words(
    own: Profile,
    members: list[Profile],
    siblings: list[Profile],
    scales: MarkerScales,
    gated_on: int | None,
    inherited: Words,
) -> Words:
    """Its parent's, the marker that it was gated on, those that its siblings lack, and the rest.

    `members` are the clusters that it holds.
    """
    d, is_scatter = scales.panel.n_defining, scales.panel.is_scatter
    grades = scales.grades(own)[:d]
    theirs = np.array([scales.grades(one)[:d] for one in siblings])
    gaps = np.array([own.gaps(one, 0.03 * scales.span)[:d] for one in siblings])
    sizeable = [one for one in members if one.share >= _MINOR / 2 * own.share]
    within = np.array(list(map(scales.grades, sizeable)))[:, :d]
    is_shared = (within == grades).all(axis=0)
    gaps *= np.where(is_shared, 1, 0.2)
    shares = np.array([one.share for one in siblings])
    weights = np.sqrt(shares) / np.sqrt(shares).sum()

    lead = weights @ (gaps.clip(0, 2) * (theirs < grades)) * grades / POSITIVE * ~is_scatter[:d]
    lead[list(inherited)] = 0
    if len(members) > 1 and gated_on is not None and not is_scatter[gated_on]:
        lead[:] = 0  # Every child repeats a parent's name, so it is kept short.
    chosen = [] if gated_on is None else [gated_on]
    for at in np.argsort(-lead, kind="stable")[:_MOST_POSITIVES].tolist():
        if lead[at] > (0.8 if chosen else 0.25) and at not in chosen:
            chosen.append(at)
    words = {at: word(scales, at, grades[at]) for at in chosen[:_MOST_POSITIVES]}

    # Another grade says more than another level within one grade.
    strength = np.abs(gaps) * np.where(theirs == grades, 0.6, 1)
    parts = strength >= np.minimum(0.75 * strength.max(axis=1, keepdims=True), 0.7)
    is_open = shares >= min(_MINOR * own.share, shares.max())
    is_open &= ~(parts & (theirs != grades))[:, list(words)].any(axis=1)
    while is_open.any() and len(words) < _MOST_WORDS:
        at = int(((weights * is_open) @ (parts * np.minimum(strength + 1, 3))).argmax())
        # The largest keeps the plain ending, unless every sibling has that.
        is_same = theirs[:, at] == grades[at]
        is_alike = is_open & parts[:, at] & is_same & ((shares > own.share) | is_same.all())
        side = 1 + (weights @ (gaps[:, at] * is_alike) > 0) if is_alike.any() else 0
        words[at] = word(scales, at, grades[at], side)
        is_open &= ~parts[:, at]
    if words.items() <= inherited.items():  # It would have its parent's name.
        strength[:, list(inherited)] = 0
        at = int((weights @ strength).argmax())
        words[at] = word(scales, at, grades[at])
    return inherited | words


def phenotype(profile: Profile, scales: MarkerScales) -> str:
    """Every marker that is not negative, and scatter that is low or high, in the panel's order."""
    grades = scales.grades(profile)[: scales.panel.n_defining]
    usual = np.where(scales.panel.is_scatter, DIM, NEGATIVE)
    return " ".join(
        word(scales, at, grade) for at, grade in enumerate(grades) if grade != usual[at]
    )


def same_name(name: str) -> str:
    """What two names that count as equal have in common."""
    return " ".join(name.casefold().split())


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, with a number if its words are taken, in whatever order."""
    known = {frozenset(same_name(one).split()) for one in taken}
    numbered = (f"{name} ({number})" for number in range(2, len(known) + 3))
    return next(one for one in (name, *numbered) if frozenset(same_name(one).split()) not in known)
