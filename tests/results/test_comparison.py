"""The comparison of outputs, on what the real libraries give."""

import base64
import copy
import io

import altair as alt
import pandas as pd
import plotly.graph_objects as go
import pytest
from matplotlib.figure import Figure

from paddock_jupyter.notebooks.outputs.comparison import compare_outputs

PLOTLY = "application/vnd.plotly.v1+json"


def printed(text, name="stdout"):
    return [{"output_type": "stream", "name": name, "text": text}]


def shown(data):
    return [{"output_type": "display_data", "data": data, "metadata": {}}]


def verdict(old, new):
    return compare_outputs(old, new).verdict


SUMMARY = "Dep. Variable:  y   R-squared: 0.9\nDate:   {}   Prob (F): 0.01\nTime:   {}   AIC: 3"
TIMEIT = "{} per loop (mean ± std. dev. of 7 runs, {} loops each)\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "3\nCPU times: user 2 μs, sys: 0 ns, total: 2 μs\nWall time: 5.01 μs\n",
            "3\nCPU times: user 1.2 s, sys: 4 ms, total: 1.2 s\nWall time: 1min 3s\n",
        ),
        (
            TIMEIT.format("9.1 ns ± 0.2 ns", "100,000,000"),
            "The slowest run took 4.20 times longer than the fastest. This could mean that an "
            "intermediate result is being cached.\n" + TIMEIT.format("1.2 μs ± 31 ns", "1,000"),
        ),
        (
            "\r  0%|  | 0/40 [00:00<?, ?it/s]\r100%|██| 40/40 [00:01<00:00, 39.20it/s]\n",
            "100%|██| 40/40 [01:10<00:00,  1.75s/it]\n",
        ),
        (
            SUMMARY.format("Sat, 26 Dec 2026", "19:52:40"),
            SUMMARY.format("Sun, 27 Dec 2026", "08:00:01"),
        ),
        ("[<Line2D at 0x7f3a2c1d0e50>]", "[<Line2D at 0x10c9e8d90>]"),
    ],
)
def test_timings_and_addresses_are_no_differences(old, new):
    assert verdict(printed(old), printed(new)) == "same"
    assert verdict(printed(f"{old}\nrate 0.246"), printed(f"{new}\nrate 0.093")) == "different"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mean delay: 15 s", "mean delay: 60 s"),
        ("Wall time: 15 s", "Wall time: 60 s"),
        ("Time:  19:52:40", "Time:  08:00:01"),
        ("0xdeadbeef", "0xcafebabe"),
        ("4/4 [00:01<00:00, 3.2it/s, loss=0.5]", "4/4 [00:01<00:00, 3.2it/s, loss=0.9]"),
        ("9e107d9d372bb6826bd81d3542a419d6", "e4d909c290d0fb1ca068ffaddf22cbd0"),
    ],
)
def test_a_result_that_looks_like_a_timing_or_an_id_is_a_difference(old, new):
    assert verdict(printed(old), printed(new)) == "different"
    assert verdict(shown({"text/html": old}), shown({"text/html": new})) == "different"


def test_the_excerpts_show_where_a_long_text_differs():
    rows = "".join(f"row {number}\n" for number in range(5000))
    found = compare_outputs(printed(f"{rows}24.6%\n{rows}"), printed(f"{rows}9.3%\n{rows}"))
    assert "24.6%" in found.old
    assert "9.3%" in found.new
    assert len(found.old) < 700


def test_warnings_and_the_splitting_of_a_stream_do_not_count():
    warning = printed("/tmp/ipykernel_7/12.py:1: UserWarning: old\n  warn('old')\n", "stderr")
    assert verdict([*printed("a\n"), *warning, *printed("b\n")], printed("a\nb\n")) == "same"
    assert verdict(printed("score 1", "stderr"), printed("score 2", "stderr")) == "not_compared"


def styled(values):
    return shown({"text/html": pd.DataFrame({"a": values}).style.highlight_max().to_html()})


def altair(values):
    chart = alt.Chart(pd.DataFrame({"a": values})).mark_bar().encode(x="a").interactive()
    return shown(chart._repr_mimebundle_())


def vega_lite(values):
    spec = alt.Chart(pd.DataFrame({"a": values})).mark_bar().encode(x="a").to_dict()
    return shown({"application/vnd.vegalite.v5+json": spec})


def plotly(values):
    return shown({PLOTLY: go.Figure(go.Bar(y=pd.Series(values))).to_dict()})


def plotly_html(values):
    html = go.Figure(go.Bar(y=values)).to_html(include_plotlyjs="cdn", full_html=False)
    return shown({"text/html": html})


def drawn(values, kind):
    figure, file = Figure(), io.BytesIO()
    figure.subplots().plot(values)
    figure.savefig(file, format=kind)
    return file.getvalue()


def svg(values):
    return shown({"image/svg+xml": drawn(values, "svg").decode()})


def png(values):
    return shown({"image/png": base64.b64encode(drawn(values, "png")).decode()})


@pytest.mark.parametrize("make", [styled, altair, vega_lite, plotly, plotly_html, svg, png])
def test_generated_ids_are_no_differences_and_data_is(make):
    assert verdict(make([1, 2]), make([1, 2])) == "same"
    assert verdict(make([1, 2]), make([900, -5])) == "different"


def test_what_a_tab_adds_to_a_plotly_chart_is_no_difference():
    in_tab = copy.deepcopy(plotly([1, 2]))
    data = in_tab[0]["data"]
    data["image/png"] = "AAAA"
    data[PLOTLY]["data"][0]["y"]["_inputArray"] = {"0": 1, "1": 2}
    data[PLOTLY]["layout"] |= {
        "height": 360,
        "yaxis": {"autorange": True, "range": [0, 2.1], "type": "linear"},
    }
    assert verdict(in_tab, plotly([1, 2])) == verdict(plotly([1, 2]), in_tab) == "same"
    changed = compare_outputs(in_tab, plotly([900, -5]))
    assert "1, 2" in changed.old
    assert "900, -5" in changed.new
    logarithmic = plotly([1, 2])
    logarithmic[0]["data"][PLOTLY]["layout"]["yaxis"] = {"type": "log"}
    assert verdict(in_tab, logarithmic) == "different"


def test_numbered_ids_are_no_differences():
    html = (
        "<style>#sk-container-id-{0} pre {{}}</style><div id='sk-container-id-{0}'>"
        "<input id='sk-estimator-id-{0}'><label for='sk-estimator-id-{0}'>Ridge({1})</label></div>"
    )
    old = shown({"text/html": html.format(1, 5)})
    assert verdict(old, shown({"text/html": html.format(9, 5)})) == "same"
    assert verdict(old, shown({"text/html": html.format(9, 6)})) == "different"


@pytest.mark.parametrize(
    "data",
    [
        {"application/vnd.jupyter.widget-view+json": {"model_id": "a"}, "text/plain": "Output()"},
        {"application/javascript": "draw()"},
        {"text/html": "<iframe src='map.html'></iframe>"},
        {"application/vnd.vegalite.v5+json": {"data": {"url": "a.csv"}, "mark": "bar"}},
        {PLOTLY: {"data": [{"y": {"bdata": "AA", "dtype": "odd"}}]}},
        {"image/png": ""},
    ],
)
def test_what_cannot_be_compared_is_never_the_same(data):
    found = compare_outputs(shown(data), shown(data))
    assert found.verdict == "not_compared"
    assert found.why
    assert verdict(shown(data) + printed("1"), shown(data) + printed("2")) == "different"
