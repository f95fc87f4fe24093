"""`photonic figures`."""

from collections.abc import Iterator, Mapping

from ns3_photonic import native_files

_INTRODUCTION = """\
# Figures and tables

Every figure of a run's `summary.json`, and every column of its tables. [Results](results.md)
describes the folder that holds them. This page is the output of `photonic figures`.
"""


def _listing(heading: str, figures: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    yield from (f"### {heading}", "", "| Name | Unit | Meaning |", "|---|---|---|")
    for name, figure in figures.items():
        yield f"| `{name}` | {figure['unit']} | {figure['help']} |"
    yield ""


def _page() -> Iterator[str]:
    declared = native_files.declarations()
    yield from (_INTRODUCTION, "## The summary", "")
    for group in sorted(declared["figures"], key=lambda group: group != "Every run"):
        yield from _listing(group, declared["figures"][group])
    yield from ("## Tables", "")
    for name, table in declared["tables"].items():
        yield from _listing(f"{name}.csv: a row for each {table['row']}", table["columns"])


def command() -> None:
    """List the figures of a run's summary and the columns of its tables."""
    print("\n".join(_page()).rstrip())
