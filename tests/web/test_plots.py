from lxml import etree

from temos.web.core.plots import Axis, Curve, line_plot


def test_a_plot_is_well_formed_and_its_names_stay_text():
    lines = [Curve("<b>one", [(0, 0), (20, 1)]), Curve("none", [])]
    svg = etree.fromstring(
        line_plot("a & b", Axis("x", [(0, "0"), (20, "20")]), Axis.of_shares("y"), lines)
    )
    assert {"a & b", "<b>one", "20", "100%"} <= set(svg.itertext())
    points = svg.find("{*}polyline").get("points").split()
    (left, bottom), (right, top) = (map(float, point.split(",")) for point in points)
    _, _, width, height = map(float, svg.get("viewBox").split())
    assert 0 < left < right < width
    assert 0 < top < bottom < height
