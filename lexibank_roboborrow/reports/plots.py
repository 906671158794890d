"""Matplotlib helpers for the figures of a reproduction."""

from collections.abc import Mapping

import numpy as np
lazy from matplotlib.artist import Artist
lazy from matplotlib.axes import Axes
lazy from matplotlib.container import BarContainer
lazy from matplotlib.figure import Figure

from ..tasks.metrics import ConfidenceInterval

#: A group on the x axis, such as a language, and a series within it, such as a method.
type BarKey = tuple[str, str]

SERIES_COLORS = ("#5b9bd5", "#b3d7ea", "#7dbb55", "#e58a52", "#f2c19b")
#: The point above the centre of the axes, in axes coordinates.
LEGEND_ANCHOR = (0.5, 1)
_FIGURE_WIDTH_INCHES = 10
_PANEL_HEIGHT_INCHES = 3
_MARGIN_HEIGHT_INCHES = 0.6
#: The total width of a group's bars, where adjacent groups are 1 apart.
_GROUP_WIDTH = 0.84
_MAX_BAR_WIDTH = _GROUP_WIDTH / 2
_PUBLISHED_LABEL = "published"


def create_figure(panel_count: int = 1) -> tuple[Figure, list[Axes]]:
    """Return a figure and the axes of its `panel_count` vertically stacked panels."""
    height = _MARGIN_HEIGHT_INCHES + _PANEL_HEIGHT_INCHES * panel_count
    figure = Figure((_FIGURE_WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(panel_count, squeeze=False)[:, 0])


def draw_grouped_bars(
    axes: Axes,
    intervals: Mapping[BarKey, ConfidenceInterval],
    published_values: Mapping[BarKey, str],
    y_label: str,
) -> None:
    """Draw each interval as a bar with error bars, and any published value as a diamond on it."""
    group_names = list(dict.fromkeys(group for group, _ in intervals))
    series_names = list(dict.fromkeys(series for _, series in intervals))
    bar_width = min(_GROUP_WIDTH / len(series_names), _MAX_BAR_WIDTH)
    legend_handles: dict[str, Artist | BarContainer] = {}
    published_marker = None
    for (group, series), (value, low, high) in intervals.items():
        series_index = series_names.index(series)
        x = group_names.index(group) + (series_index - (len(series_names) - 1) / 2) * bar_width
        legend_handles[series] = axes.bar(
            x,
            value,
            bar_width,
            yerr=np.clip([[value - low], [high - value]], 0, None),
            color=SERIES_COLORS[series_index % len(SERIES_COLORS)],
            error_kw={"lw": 1.2, "ecolor": "black", "capsize": 2},
        )
        if published_value := published_values.get((group, series)):
            (published_marker,) = axes.plot(
                x,
                float(published_value),
                "D",
                color="black",
                markeredgecolor="white",
                clip_on=False,
                zorder=3,
            )
    if published_marker is not None:
        legend_handles[_PUBLISHED_LABEL] = published_marker
    axes.set(xticks=range(len(group_names)), xticklabels=group_names, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(
        list(legend_handles.values()),
        list(legend_handles),
        fontsize=8,
        loc="lower center",
        bbox_to_anchor=LEGEND_ANCHOR,
        ncols=6,
        frameon=False,
    )
