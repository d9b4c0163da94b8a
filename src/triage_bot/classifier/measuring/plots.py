"""The report's plots, each as an image address that holds the picture itself."""

import base64
import io
import warnings
from collections.abc import Sequence
from datetime import date

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from triage_bot.classifier.measuring.figures import Share, share
from triage_bot.classifier.measuring.metrics import QuestionMetrics
from triage_bot.classifier.measuring.scoring import BINS, Scored
from triage_bot.classifier.measuring.summaries import FULL_CONFUSION

BLUE, ORANGE, GREY = "#1f5fa8", "#c8571b", "#8a8f98"
SIZE = 3.7, 3.3
STYLE = matplotlib.RcParams(
    {
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "svg.hashsalt": "report",
        "text.parse_math": False,  # an option's name may hold dollar signs
    }
)


@matplotlib.rc_context(STYLE)
def reliability(scored: Scored) -> str:
    axes = _axes("Reliability", "Probability of the chosen option", "Right")
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="Ideal")
    for place in range(BINS):
        inside = scored.bins == place
        if right := share(scored.right[inside]):
            middle = scored.top[inside].mean()
            axes.errorbar(middle, right.value, _whiskers(right), fmt="o", color=BLUE, markersize=4, linewidth=1)
            axes.annotate(f"{right.of:,}", (middle, 1.04), ha="center", fontsize=7, color=GREY)
    axes.set(xlim=(0, 1.03), ylim=(0, 1.1), yticks=np.linspace(0, 1, 6))
    axes.legend(loc="lower right")
    return _address(_in_percent(axes))


@matplotlib.rc_context(STYLE)
def risk_coverage(scored: Scored, found: QuestionMetrics, budget: float) -> str:
    axes = _axes("Risk and coverage", "Rows decided, surest first", "Wrong among those")
    order = np.argsort(-scored.top, kind="stable")
    decided = np.arange(1, len(order) + 1)
    risk = np.cumsum(~scored.right[order]) / decided
    ends = np.append(np.diff(scored.top[order]) != 0, True)  # no threshold can split rows of equal probability
    axes.plot(decided[ends] / len(order), risk[ends], color=BLUE, label="One threshold for all options")
    axes.axhline(budget, linestyle="--", color=GREY, linewidth=1, label="Error budget")
    if found.coverage and found.error:
        point = found.coverage.value, found.error.value
        axes.errorbar(*point, _whiskers(found.error), fmt="o", color=ORANGE, linewidth=1, label="Its own thresholds")
    highest = max(budget, risk[len(risk) // 10 :].max(), found.error.high if found.error else 0)
    axes.set(xlim=(0, 1.03), ylim=(0, min(1.02, 1.5 * highest)))
    axes.legend(loc="upper left", fontsize=8)
    return _address(_in_percent(axes))


@matplotlib.rc_context(STYLE)
def confusion(scored: Scored) -> str:
    counts = scored.confusion()
    names = [name if len(name) <= 32 else f"{name[:31]}…" for name in map(scored.question.name, scored.options)]
    many = len(names) > FULL_CONFUSION
    axes = _axes("Confusion", "Model", "Label", (3.5 + 0.125 * len(names),) * 2 if many else SIZE)
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.pcolormesh(np.ma.masked_equal(np.sqrt(shares), 0), cmap="Blues", vmin=0, vmax=1)
    middles, size = np.arange(len(names)) + 0.5, 7 if many else 8
    axes.set_xticks(middles, names, rotation=90 if many else 30, ha="center" if many else "right", fontsize=size)
    axes.set_yticks(middles, names, fontsize=size)
    axes.invert_yaxis()
    if many:
        axes.set_axisbelow(True)
        axes.grid(color="#eeeeee", linewidth=0.5)
    for label, guess in np.argwhere(counts):
        colour = "white" if shares[label, guess] > 0.4 else "black"
        place = middles[guess], middles[label]
        axes.text(*place, str(counts[label, guess]), ha="center", va="center", color=colour, fontsize=5 if many else 9)
    return _address(axes)


@matplotlib.rc_context(STYLE)
def trend(title: str, series: Sequence[tuple[date, float]]) -> str:
    axes = _axes(title, "Week", "", (SIZE[0], 2.4))
    weeks, values = zip(*sorted(series), strict=True)
    days = date2num(weeks)
    axes.plot(days, values, "o-", color=BLUE, markersize=3, clip_on=False)
    axes.set_xticks(days[:: len(days) // 5 + 1])
    axes.xaxis.set_major_formatter(DateFormatter("%d %b"))
    axes.set_ylim(min(0, *values), 1.1 * max(values) or 1)
    return _address(axes)


def _axes(title: str, across: str, up: str, size: tuple[float, float] = SIZE) -> Axes:
    axes = Figure(size, layout="constrained").subplots()
    axes.set(title=title, xlabel=across, ylabel=up)
    return axes


def _whiskers(found: Share) -> list[list[float]]:
    return [[found.value - found.low], [found.high - found.value]]


def _in_percent(axes: Axes) -> Axes:
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes


def _address(axes: Axes) -> str:
    figure, picture = axes.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    # As text, names are drawn in the browser's fonts, which have every script.
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
