"""Formats results as Markdown."""

import statistics
from collections.abc import Sequence

from bench.results import PEERS, Case, Results, thread_count

_MISSING = "-"
_MESSAGE_LENGTH = 300


def markdown_table(columns: Sequence[Sequence[str]]) -> str:
    """Each column starts with its heading. All but the first are aligned right."""
    padded = []
    for index, (heading, *cells) in enumerate(columns):
        width = max(map(len, [heading, *cells]))
        align, rule = (str.rjust, ":".rjust(width, "-")) if index else (str.ljust, "-" * width)
        padded.append([align(text, width) for text in [heading, rule, *cells]])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))


def _time_cell(case: Case, label: str) -> str:
    if label in case.failures:
        return "failed"
    if (measured := case.measurements.get(label)) is None:
        return _MISSING
    digits = 3 if measured.milliseconds < 1 else 2
    verdict = "" if measured.correct else " WRONG"
    return f"{measured.milliseconds:.{digits}f} ({measured.error:.1e}){verdict}"


def _ratio_cells(ratios: list[float | None]) -> list[str]:
    """One cell for each ratio, then their mean and their worst."""
    known = [ratio for ratio in ratios if ratio is not None]
    coverage = "" if len(known) == len(ratios) else f" ({len(known)} of {len(ratios)})"
    return [
        *(_MISSING if ratio is None else f"{ratio:.2f}x" for ratio in ratios),
        f"{statistics.geometric_mean(known):.2f}x{coverage}",
        f"{min(known):.2f}x",
    ]


def _table(cases: list[Case], precisions: list[str]) -> str:
    ratio_columns = []
    for title, engines in (("ratio", PEERS), ("over ncnn", ("ncnn",))):
        for precision in precisions:
            ratios = [case.ratio(precision, engines) for case in cases]
            if any(ratios):
                ratio_columns.append([f"{title}, {precision}", *_ratio_cells(ratios)])
    summary = ["**mean**", "**worst**"] if ratio_columns else []
    labels = dict.fromkeys(
        label for case in cases for label in [*case.measurements, *case.failures]
    )
    time_columns = [
        [label, *(_time_cell(case, label) for case in cases), *[""] * len(summary)]
        for label in labels
    ]
    names = ["network", *(case.model for case in cases), *summary]
    return markdown_table([names, *time_columns, *ratio_columns])


def _failures(cases: list[Case]) -> str:
    notes = dict.fromkeys(
        f"- {label} failed on {case.model}: {message[:_MESSAGE_LENGTH]}"
        for case in cases
        for label, message in case.failures.items()
    )
    return "\n".join(notes)


def report(results: Results) -> str:
    versions = ", ".join(f"{engine} {version}" for engine, version in results.versions.items())
    paragraphs = [
        f"{results.cpu}; {versions}.",
        "Milliseconds (relative L2 error). A ratio is the fastest peer's time over swath's.",
    ]
    for threads, cases in results.by_threads().items():
        paragraphs += [f"### {thread_count(threads)}", _table(cases, results.precisions)]
    return "\n\n".join(filter(None, [*paragraphs, _failures(results.cases)]))
