"""What the model is sent for charts, and for outputs that it cannot see, with no browser."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import pytest
from PIL import Image

from harness.notebooks import Agent, end_sessions, notebook_of, run_cells, saved_cells, tool
from harness.pictures import BLUE, PLOTLY_BARS, RED, share_of
from harness.server import QUICK_START

SQUARE = '<svg width="80" height="40"><rect width="40" height="40" fill="red"/>{}</svg>'
BARS = """
import altair as alt, pandas as pd
sales = pd.DataFrame({'region': ['North', 'South'], 'revenue': [1200, 800]})
bars = alt.Chart(sales, title='Revenue').mark_bar(color='red').encode(x='region', y='revenue')
bars
"""
SVG_START = '<svg xmlns="http://www.w3.org/2000/svg"'
VEGA_LITE = "application/vnd.vegalite.v5+json"


def shows(data):
    return f"display({data!r}, raw=True)"


def read_cells(*cell_ids):
    return [tool("cell_read", cell_id=cell_id) for cell_id in cell_ids]


@pytest.fixture
def website():
    """Its `paths` are those that were asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.paths.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.paths, site.url = [], f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever).start()
        yield site
        site.shutdown()


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_svg_altair_and_vega_lite_arrive_as_pictures(server, engine):
    agent = Agent(server.chat(engine=engine, dont_ask=True))
    lite = f"display({{{VEGA_LITE!r}: bars.mark_bar(color='blue').to_dict()}}, raw=True)"
    agent.write(shows({"image/svg+xml": SQUARE.format("")}), BARS, lite)
    (ran,) = agent.does(run_cells("c0", "c1", "c2"))
    end_sessions(server)
    svg, altair, vega_lite = ran.images
    assert share_of(RED, svg) == pytest.approx(0.5, abs=0.02)
    assert share_of(RED, altair) > 0.1
    assert share_of(BLUE, vega_lite) > 0.1
    assert "alt.Chart" not in ran.text
    kinds = [set(cell.outputs[0].data) for cell in saved_cells(agent.file)]
    assert kinds == [{"image/svg+xml"}, {"text/html", "text/plain"}, {VEGA_LITE}]


def test_drawing_a_saved_chart_reads_no_file_and_no_address(agent, website, tmp_path):
    picture, table = tmp_path / "blue.png", tmp_path / "rows.json"
    Image.new("RGB", (40, 40), BLUE).save(picture)
    table.write_text('[{"n": 12345}]')
    links = [str(picture), picture.as_uri(), f"{website.url}/blue.png"]
    images = "".join(f'<image href="{link}" x="40" width="40" height="40"/>' for link in links)
    inner = base64.b64encode(SQUARE.format(images).replace("<svg", SVG_START).encode()).decode()
    images += f'<image href="data:image/svg+xml;base64,{inner}" width="80" height="40"/>'
    marks = {
        "data": {"values": [{"link": link} for link in links]},
        "mark": {"type": "image", "width": 40, "height": 40},
        "encoding": {"url": {"field": "link"}},
    }
    bundles = [{"image/svg+xml": SQUARE.format(images)}, {VEGA_LITE: marks}]
    for address in (table.as_uri(), f"{website.url}/rows.json"):
        encoding = {"text": {"field": "n"}}
        bundles += [{VEGA_LITE: {"data": {"url": address}, "mark": "text", "encoding": encoding}}]
    notebook = notebook_of(*["chart"] * len(bundles))
    for cell, data in zip(notebook.cells, bundles, strict=True):
        cell.outputs = [nbformat.v4.new_output("display_data", data)]
    nbformat.write(notebook, agent.file)

    svg, image_marks, *loading = agent.does(*read_cells(*(cell.id for cell in notebook.cells)))
    for result in (svg, image_marks):
        assert share_of(BLUE, result.images[0]) == 0
        assert "The images that it links to are left out." in result.text
    for result in loading:
        assert result.images == []
        assert "Its data is in a file or at an address, which is not read." in result.text
    assert website.paths == []


def test_an_svg_that_is_attached_to_markdown_arrives_as_a_picture(agent):
    attached = {"image/svg+xml": base64.b64encode(SQUARE.format("").encode()).decode()}
    notebook = notebook_of()
    cell = nbformat.v4.new_markdown_cell("![](attachment:a.svg)", id="c0")
    notebook.cells = [cell | {"attachments": {"a.svg": attached}}]
    nbformat.write(nbformat.from_dict(notebook), agent.file)
    (result,) = agent.does(*read_cells("c0"))
    assert share_of(RED, result.images[0]) > 0.4


def test_plotly_is_summarised_unless_the_kernel_can_export_it(agent):
    # Kaleido is not among the test tools, so the function that would call it is replaced.
    exporter = (
        "import io, pathlib, plotly.io, PIL.Image\n"
        "pathlib.Path('kaleido.py').touch()\n"
        "def to_image(figure, format, **options):\n"
        "    file = io.BytesIO()\n"
        "    colour = figure['data'][0]['marker']['color']\n"
        "    PIL.Image.new('RGB', (9, 9), colour).save(file, format)\n"
        "    return file.getvalue()\n"
        "plotly.io.to_image = to_image"
    )
    agent.write(PLOTLY_BARS, exporter)
    summarised, _, exported, read = agent.does(
        run_cells("c0"), run_cells("c1"), run_cells("c0"), *read_cells("c0")
    )
    for result in (summarised, read):
        assert result.images == []
        assert "A Plotly chart, which you cannot see." in result.text
        assert "title: Revenue\n" in result.text
        assert "yaxis: “euros”, range [0, 50]\n" in result.text
        assert "trace 1: bar “sold”\n  x: 20 values from 0 to 19\n" in result.text
        assert "y: 20 values from 10.5 to 29.5" in result.text
    assert share_of(RED, exported.images[0]) == 1


def test_an_output_that_the_model_cannot_see_is_named(agent):
    expected = {
        "from IPython.display import *\nIFrame('map.html', 300, 200)": "HTML with <iframe>",
        "Audio(b'RIFF', rate=8000)": "HTML with <audio>",
        "HTML('<p>Sales</p><canvas></canvas>')": "cannot be shown here]\nSales",
        "HTML('<div style=\"background: red\"></div>')": "[HTML that has no text]",
        "Javascript('1')": "the type application/javascript, which cannot be shown",
        "Image(url='chart.png')": "HTML with <img>",
        shows({"application/pdf": "JVBERg=="}): "the type application/pdf, which cannot be shown",
        shows({"application/geo+json": {}, "text/plain": "Map"}): "geo+json, which cannot be shown",
        shows({"image/svg+xml": "<svg"}): "An SVG picture, which you cannot see. Drawing it failed",
        shows({VEGA_LITE: {"mark": "no-such-mark"}}): "which you cannot see. Drawing it failed",
    }
    agent.write(*expected, "import ipywidgets\nipywidgets.IntSlider()", BARS, *["1"] * 5)
    texts = agent.succeeds(*(run_cells(f"c{n}") for n in range(len(expected))))
    for text, words in zip(texts, expected.values(), strict=True):
        assert words in text
    assert "Cell 12 ran: a chart\n" in agent.succeeds(tool("cell_run", all=True))[0]
    end_sessions(agent.server)
    assert "A widget that only the user can see" in agent.succeeds(*read_cells("c10"))[0]


def test_without_the_extra_an_altair_chart_is_summarised(start_server, tmp_path):
    # Python takes None in `sys.modules` to mean that a module is not installed.
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['vl_convert'] = None")
    server = start_server(env={"PYTHONPATH": f"{tmp_path}:{QUICK_START['PYTHONPATH']}"})
    agent = Agent(server.chat(dont_ask=True))
    agent.write(BARS)
    (result,) = agent.does(run_cells("c0"))
    assert result.images == []
    assert "The server lacks the extra paddock-jupyter[charts]." in result.text
    assert "title: Revenue\nmark: bar\n" in result.text
    assert "y: field revenue, type quantitative; the data has 1200, 800" in result.text
