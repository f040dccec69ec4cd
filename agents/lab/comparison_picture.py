"""A comparison as a PNG: landing rate against time and against decisions, over a table that is also the legend."""

import io
import warnings
from textwrap import fill

from matplotlib import colormaps, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from alight.agents.lab.comparison import AXES, HEADINGS, Axis, Comparison

WIDTH_IN, PLOTS_IN, ROW_IN, DOTS_PER_IN = 12, 4.6, 0.3, 120
LONGEST_LABEL = 56
LINE_LETTERS = 120  # matplotlib's own wrapping reads formulas, whatever the style says
# Whatever the user's own matplotlibrc says, a name with dollars in it is no formula.
STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
AXIS_TITLES = {"seconds": "Seconds of training", "decisions": "Decisions"}
COLUMN_WIDTHS = (0.04, 0.39, 0.06, 0.08, 0.17, 0.12, 0.14)
Colour = tuple[float, float, float, float]


def picture(comparison: Comparison) -> bytes:
    table_in = ROW_IN * (len(comparison.begun) + 1)
    content = io.BytesIO()
    with style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH_IN, PLOTS_IN + table_in), DOTS_PER_IN, layout="constrained")
        grid = figure.add_gridspec(2, 2, height_ratios=(PLOTS_IN - 1.6, table_in))
        title = fill(f"Landing rate on {comparison.level}: {comparison.conditions}", LINE_LETTERS, max_lines=2)
        figure.suptitle(f"{title}\nA line is the median over the seeds, and its band is their range")
        for column, axis in enumerate(AXES):
            _plot(figure.add_subplot(grid[0, column]), comparison, axis)
        _table(figure.add_subplot(grid[1, :]), comparison)
        figure.supxlabel(fill(comparison.verdict(), LINE_LETTERS, max_lines=3), fontsize="medium")
        figure.savefig(content, format="png")
    return content.getvalue()


def _plot(axes: Axes, comparison: Comparison, axis: Axis) -> None:
    for name in comparison.begun:
        band, colour = comparison.band(name, axis), _colour(comparison, name)
        axes.fill_between(band.x, band.low, band.high, color=colour, alpha=0.15, linewidth=0)
        axes.plot(band.x, band.median, color=colour, linewidth=2)
    axes.set(xlabel=AXIS_TITLES[axis], xlim=0, ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if axis == "decisions":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.3)


def _table(axes: Axes, comparison: Comparison) -> None:
    ranking = comparison.ranking()
    rows = [["━━", _shortened(summary.algorithm), *summary.cells()[1:]] for summary in ranking]
    table = axes.table([["", *HEADINGS], *rows], colWidths=COLUMN_WIDTHS, loc="center", edges="open")
    table.auto_set_font_size(False)
    for (row, column), cell in table.get_celld().items():
        cell.set_height(1 / (len(rows) + 1))
        cell.set_text_props(horizontalalignment="right" if column > 1 else "left", weight="normal" if row else "bold")
        cell.PAD = 0.02
    for row, summary in enumerate(ranking, 1):
        table[row, 0].set_text_props(color=_colour(comparison, summary.algorithm))
    axes.set_axis_off()


def _colour(comparison: Comparison, name: str) -> Colour:
    """The ten strong colours of the map, and then their pale twins."""
    pale, hue = divmod(comparison.algorithms.index(name) % 20, 10)
    return colormaps["tab20"](2 * hue + pale)


def _shortened(name: str) -> str:
    """Its end is what tells a variant from the others."""
    return name if len(name) <= LONGEST_LABEL else "…" + name[1 - LONGEST_LABEL :]
