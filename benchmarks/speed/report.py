"""From measurements to the tables of `docs/performance.md`."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from benchmarks.speed.rows import OTHER, RATIOS, SIZES, SUBJECTS, Ratio

Results = dict[str, Any]
Line = tuple[str, ...]

BEGIN, END = "<!-- begin: written by python -m benchmarks -->\n", "<!-- end -->\n"
TIMES = "\N{MULTIPLICATION SIGN}"
QUIET_SHARE = 0.9  # Of the wall time, what a worker must have had as CPU time.


def rates(results: Results, subject: str) -> list[float]:
    """One for each round."""
    return [turn["work"] / turn[results["clock"]] for turn in results["turns"][subject]]


def ratios(results: Results, subject: str, against: str) -> list[float]:
    pairs = zip(rates(results, subject), rates(results, against), strict=True)
    return [ours / theirs for ours, theirs in pairs]


def figures(results: Results) -> str:
    heads = ("Path", "Measured", "Range")
    own = [ratio for ratio in RATIOS if ratio.row != "beside"]
    beside = [ratio for ratio in RATIOS if ratio.row == "beside"]
    tables = {
        "Ratios": (heads, [*_ratio_lines(results, own)]),
        "Rates": (("Subject", "A second", "Of"), [*_rate_lines(results)]),
        "Memory and the first step": (heads, [*_memory_lines(results), *_start_lines(results)]),
        "Beside the other checkout": (heads, [*_ratio_lines(results, beside), *_other_start_lines(results)]),
    }
    parts = [f"### {title}\n\n{_table(*table)}" for title, table in tables.items() if table[1]]
    return "\n\n".join([_setting(results), *parts]) + "\n"


def page_with(page: str, results: Results) -> str:
    before, rest = page.split(BEGIN)
    return before + BEGIN + figures(results) + END + rest.split(END)[1]


def rounded(number: float) -> str:
    """To three digits, and with no exponent."""
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 100 else f"{number:.3g}"


def _setting(results: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in results["versions"].items())
    text = f"Measured on {results['machine']}, with {versions}."
    text += f" The other checkout is {results['other']}." if results.get("other") else ""
    shares = [turn["cpu"] / turn["wall"] for turns in results["turns"].values() for turn in turns]
    if results["clock"] == "cpu":
        text += " **These are CPU times, which cannot show what a second thread gains.**"
    elif shares and median(shares) < QUIET_SHARE:
        text += f" **The machine was busy: a subject had only {median(shares):.0%} of a core.**"
    return text


def _ratio_lines(results: Results, wanted: Iterable[Ratio]) -> Iterator[Line]:
    for ratio in wanted:
        if ratio.row in results["rows"] and ratio.subject in results["turns"]:
            values = ratios(results, ratio.subject, ratio.against)
            measured = f"{rounded(median(values))} {TIMES} {ratio.against_label}"
            yield SUBJECTS[ratio.subject].label, measured, _range(values)


def _memory_lines(results: Results) -> Iterator[Line]:
    for game, values in results["memory"].items():
        path = f"Memory, `{game}`, {SIZES[0]:,} to {SIZES[-1]:,} tables"
        yield path, f"{rounded(max(values))} bytes a table", _range(values)


def _start_lines(results: Results) -> Iterator[Line]:
    for cache in ("warm", "cold"):
        for path, starts in results["starts"].items():
            values = [start[results["clock"]] for start in starts[cache]]
            yield f"First step of {path}, {cache}", f"{rounded(median(values))} s", _range(values)


def _other_start_lines(results: Results) -> Iterator[Line]:
    for path, starts in results.get("other starts", {}).items():
        ours, theirs = (start[results["clock"]] for start in starts)
        measured = f"{rounded(ours / theirs)} {TIMES} the wait of {OTHER}"
        yield f"First step of {path}, cold", measured, f"{rounded(ours)} s against {rounded(theirs)} s"


def _rate_lines(results: Results) -> Iterator[Line]:
    medians = {name: median(rates(results, name)) for name in results["turns"] if not SUBJECTS[name].is_other}
    for name in sorted(medians, key=lambda name: (SUBJECTS[name].unit, -medians[name])):
        yield SUBJECTS[name].label, rounded(medians[name]), SUBJECTS[name].unit


def _range(values: list[float]) -> str:
    return f"{rounded(min(values))} to {rounded(max(values))}" if len(values) > 1 else ""


def _table(heads: Line, lines: Iterable[Line]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (heads, ("---",) * len(heads), *lines))
