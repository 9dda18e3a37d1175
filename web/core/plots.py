"""Line plots as SVG that needs no script or style sheet and follows the colour of its page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

WIDTH, HEIGHT = 480, 320
LEFT, RIGHT, TOP, BOTTOM = 62, 20, 12, 48
LEGEND_ROW = 20
MARKED_POINTS = 60
# Readable on white and on black; the dashes tell the lines apart without colour.
STROKES = [("#2f7ed8", "none"), ("#d9642b", "8 4"), ("#1f9e78", "2 4"), ("#a569bd", "10 3 2 3")]

Point = tuple[float, float]


class Curve(NamedTuple):
    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class Axis:
    name: str
    ticks: Sequence[tuple[float, str]]
    """Values and their labels, in rising order; the first and last bound the axis."""

    @classmethod
    def of_shares(cls, name: str) -> "Axis":
        return cls(name, [(fifth / 5, f"{fifth * 20}%") for fifth in range(6)])

    def share(self, value: float) -> float:
        low, high = self.ticks[0][0], self.ticks[-1][0]
        return min(max((value - low) / ((high - low) or 1), 0), 1)


def line_plot(
    title: str, x: Axis, y: Axis, lines: Sequence[Curve], *, diagonal: bool = False
) -> Markup:
    """`title` is what a screen reader says. Several lines get a legend."""

    def place(point: Point) -> Point:
        return (
            round(LEFT + x.share(point[0]) * (WIDTH - LEFT - RIGHT), 1),
            round(HEIGHT - BOTTOM - y.share(point[1]) * (HEIGHT - TOP - BOTTOM), 1),
        )

    parts = list(_frame(x, y, place))
    if diagonal:
        parts.append(_rule((LEFT, HEIGHT - BOTTOM), (WIDTH - RIGHT, TOP), 0.5))
    legend = len(lines) > 1
    for number, line in enumerate(lines):
        parts += _line([place(point) for point in line.points], number)
        if legend:
            level = HEIGHT + LEGEND_ROW * number + 8
            parts += _line([(LEFT, level), (LEFT + 36, level)], number)
            parts.append(_text((LEFT + 46, level + 4), line.name, "start"))
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 0 {} {}" role="img" '
        'font-family="sans-serif" font-size="13" fill="currentColor"><title>{}</title>{}</svg>'
    ).format(WIDTH, HEIGHT + legend * LEGEND_ROW * len(lines), title, Markup("\n").join(parts))


def _frame(x: Axis, y: Axis, place: Callable[[Point], Point]) -> Iterator[Markup]:
    floor = HEIGHT - BOTTOM
    for value, label in x.ticks:
        across = place((value, 0))[0]
        yield _rule((across, TOP), (across, floor), 0.15)
        yield _text((across, floor + 18), label, "middle")
    for value, label in y.ticks:
        level = place((0, value))[1]
        yield _rule((LEFT, level), (WIDTH - RIGHT, level), 0.15)
        yield _text((LEFT - 6, level + 4), label, "end")
    yield _text(((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 8), x.name, "middle")
    upright = _text((-(TOP + floor) / 2, 14), y.name, "middle")
    yield Markup('<g transform="rotate(-90)">{}</g>').format(upright)


def _line(points: Sequence[Point], number: int) -> Iterator[Markup]:
    colour, dashes = STROKES[number % len(STROKES)]
    yield Markup(
        '<polyline points="{}" fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}"/>'
    ).format(" ".join(f"{x},{y}" for x, y in points), colour, dashes)
    if len(points) <= MARKED_POINTS:
        for point in points:
            yield Markup('<circle cx="{}" cy="{}" r="2.5" fill="{}"/>').format(*point, colour)


def _rule(start: Point, end: Point, opacity: float) -> Markup:
    rule = Markup('<path d="M{} {}L{} {}" stroke="currentColor" stroke-opacity="{}"/>')
    return rule.format(*start, *end, opacity)


def _text(point: Point, text: str, anchor: str) -> Markup:
    return Markup('<text x="{}" y="{}" text-anchor="{}">{}</text>').format(*point, anchor, text)
