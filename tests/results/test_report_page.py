"""What a report's page makes of each kind of cell and output."""

import altair as alt
import pytest
from bs4 import BeautifulSoup

from paddock_jupyter.results.report.page import write_page

TAG = "<img src=x onerror=alert(1)><script>alert(1)</script>"
ELSEWHERE = "https://example.invalid/x.png"


@pytest.fixture
def page(tmp_path):
    folder = tmp_path / "root"
    folder.mkdir()

    def page(source, *outputs, kind="code", attachments=None, **options):
        cell = {"index": 0, "type": kind, "source": source, "outputs": list(outputs), "notes": []}
        usual = {"name": "work", "language": "python", "is_trusted": False, "notices": []}
        html = write_page(
            cells=[cell | {"attachments": attachments or {}}],
            folder=str(folder),
            root=str(folder),
            made_at="today",
            **usual | options,
        )
        return BeautifulSoup(html, "html.parser")

    return page


def shown(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


@pytest.mark.parametrize("is_trusted", [False, True])
def test_text_stays_text(page, is_trusted):
    report = page(
        f"# {TAG}",
        {"output_type": "stream", "name": "stdout", "text": f"\x1b[31m{TAG}"},
        {"output_type": "stream", "name": "stderr", "text": TAG},
        {"output_type": "error", "ename": "Bad", "evalue": TAG, "traceback": [TAG]},
        shown({"text/plain": TAG}),
        shown({"application/json": {"key": TAG}}),
        name=TAG,
        is_trusted=is_trusted,
    )
    assert report.select("script, img") == []
    assert report.body.get_text().count(TAG) == 8
    assert "\x1b" not in report.get_text()
    assert not report.select_one("details.report-code").has_attr("open")


@pytest.mark.parametrize(
    "source",
    [
        TAG,
        "[a](javascript:alert(1)) <a href='javascript:alert(1)' onclick='alert(1)'>b</a>",
        r"$\text{<script>alert(1)</script>}$ $\href{javascript:alert(1)}{a}$",
        "```mermaid\n<script>alert(1)</script>\n```",
        "<style>header { display: none }</style><p style='position: fixed'>a</p>",
    ],
)
def test_markdown_neither_runs_a_script_nor_hides_the_notices(page, source):
    main = page(source, kind="markdown", is_trusted=True).main
    assert main.get_text().strip()
    assert main.select("script, style, [onerror], [onclick], [href^=javascript]") == []
    assert "fixed" not in str(main.select("[style]"))


def test_prose_keeps_its_tables_maths_and_prices(page):
    source = "# Late\n\n|a|b|\n|-|-|\n|1|2|\n\n$\\frac{x}{y} < 1$\n\nIt costs \\$5, a <list> too."
    main = page(source, kind="markdown").main
    assert main.select_one("h1#Late").get_text() == "Late"
    assert main.find("a") is None
    assert [cell.get_text() for cell in main.select("td")] == ["1", "2"]
    assert main.select_one("math mfrac").get_text() == "xy"
    assert "It costs $5, a <list> too." in main.get_text()


def test_pictures_are_embedded_or_named(page, tmp_path):
    (tmp_path / "root/in.png").write_bytes(b"in")
    (tmp_path / "out.png").write_bytes(b"out")
    source = f"![](in.png) ![](attachment:a.png) ![up](../out.png) ![far]({ELSEWHERE})"
    main = page(source, kind="markdown", attachments={"a.png": {"image/png": "QQ=="}}).main
    assert [image["src"] for image in main.select("img")] == [
        "data:image/png;base64,aW4=",
        "data:image/png;base64,QQ==",
    ]
    assert "[A picture is not included: up] [A picture is not included: far]" in main.get_text()


def test_an_altair_chart_is_drawn_on_the_server(page):
    data = alt.Data(values=[{"carrier": "UA", "late": 9}])
    chart = alt.Chart(data).mark_bar().encode(x="carrier:N", y="late:Q")
    report = page("chart", shown(chart._repr_mimebundle_()), is_trusted=True)
    assert report.main.img["src"].startswith("data:image/svg+xml")
    assert report.find("script") is None


@pytest.mark.parametrize(
    ("data", "why"),
    [
        ({"application/vnd.jupyter.widget-view+json": {}}, "needs a running kernel"),
        ({"text/html": f"<script src='{ELSEWHERE}'></script>"}, "needs other files"),
        ({"text/html": f"<iframe src='{ELSEWHERE}'></iframe>"}, "needs other files"),
        ({"application/javascript": "draw()"}, "only Jupyter can draw it"),
        ({"application/vnd.plotly.v1+json": {"data": [{"type": "scattergeo"}]}}, "A map needs"),
        ({"application/vnd.plotly.v1+json": {"data": 7}}, "not in a valid format"),
        ({"application/vnd.vegalite.v5+json": {"data": {"url": ELSEWHERE}}}, "at an address"),
    ],
)
def test_what_cannot_be_shown_offline_is_named(page, data, why):
    report = page("x", shown(data), is_trusted=True)
    assert why in report.select_one(".report-left-out").get_text()
    assert report.select("script, iframe") == []


def test_a_language_without_a_highlighter_is_shown_plain(page):
    with pytest.warns(UserWarning, match="No lexer"):
        report = page("a <- 1", language="no such language")
    assert "a <- 1" in report.details.get_text()
