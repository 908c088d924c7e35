"""What the charts share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter, MaxNLocator

from rummy_agents._support.text_tables import Rows
from rummy_env._support.checks import printable
from rummy_env._support.files import replacing

_LONGEST_LABEL = 40


def new_figure(panels: int, width: float = 5, height: float = 4) -> tuple[Figure, list[Any]]:
    """Panels of this size in inches, three to a row."""
    rows, columns = -(-panels // 3), min(panels, 3)
    figure = Figure(figsize=(width * columns, height * rows), dpi=100, layout="constrained")
    for place in range(panels):
        axes = figure.add_subplot(rows, columns, place + 1)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    return figure, list(figure.axes)


def colour(place: int) -> Any:
    """Ten strong colours, and then their ten pale twins."""
    return colormaps["tab20"](2 * (place % 10) + place // 10 % 2)


def draw_band(axes: Any, rows: Rows, x: str, y: str, **style: Any) -> Any:
    """A line through these columns, in a pale band from `low` to `high`. Gives the line."""
    xs, ys, lows, highs = ([row[key] for row in rows] for key in (x, y, "low", "high"))
    (line,) = axes.plot(xs, ys, **style)
    axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.13, linewidth=0)
    return line


def steps_axis(axes: Any) -> None:
    axes.set(xlabel="steps", xlim=(0, None))
    axes.xaxis.set(major_formatter=EngFormatter(), major_locator=MaxNLocator(6))


def label(name: str) -> str:
    """A long name, such as a path, keeps its end."""
    name = printable(name)
    return name if len(name) <= _LONGEST_LABEL else f"...{name[3 - _LONGEST_LABEL :]}"


def legend(figure: Figure, lines: Sequence[Any], names: Sequence[str]) -> None:
    if not lines:
        return
    inches = 0.7 + 0.085 * max(len(label(name)) for name in names)
    columns = max(1, min(len(lines), int(figure.get_figwidth() / inches)))
    figure.set_figheight(figure.get_figheight() + 0.22 * -(-len(lines) // columns))
    box = figure.legend(lines, [" "] * len(lines), loc="outside lower center", ncols=columns, frameon=False)
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(label(name))  # Set late, since a legend may drop a name that starts with an underscore.


def keep_names_as_text(figure: Figure) -> None:
    """Matplotlib would read a name with dollar signs as a formula."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)


def save_figure(figure: Figure, path: Path, follow_links: bool = False) -> None:
    keep_names_as_text(figure)
    with replacing(path, follow_links) as temporary:
        figure.savefig(temporary)
