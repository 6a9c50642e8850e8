"""Which numbers of a text are figures, and which output each is traced to. No server is needed."""

from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from paddock_jupyter.results.evidence.figures import find_figures
from paddock_jupyter.results.evidence.outputs import numbers_in, text_of
from paddock_jupyter.results.evidence.pool import Output
from paddock_jupyter.results.evidence.tracing import Seen, quoted_in, search_present, trace

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def seen(*texts, code="", first=0):
    cells = enumerate(texts, first)
    return Seen(Output(code=code, text=t, cell_id=f"c{n}", file=Path("a.ipynb")) for n, t in cells)


def sources(text, *outputs, code="", earlier=(), present=(), asked=""):
    """The id of each figure's cell, or None. Earlier cells count from 10, and unseen from 20."""
    traces = trace(text, seen(*outputs, code=code), seen(*earlier, first=10), quoted_in(asked))
    found = [search_present(one, seen(*present, first=20)) for one in traces]
    return {one.figure.text: one.match and one.match.output.cell_id for one in found}


@pytest.mark.parametrize(
    ("figure", "output", "is_linked"),
    [
        ("24.6%", "0.24613", True),
        ("24.6%", "np.float64(0.2456)", True),
        ("24.6%", "late: 24.61%", True),
        ("24.6 percent", "24.6", True),
        ("0.246", "24.6%", True),
        ("25%", "0.246", True),
        ("24.7%", "0.24613", False),
        ("24.6", "0.246", False),
        ("24.6%", "0.246%", False),
        ("24.6%", "2.46", False),
        ("24.6", "124.6", False),
        ("5,819,079", "(5819079, 31)", True),
        ("5819079", "5,819,079 rows", True),
        ("5,819,080", "5819079", False),
        ("5,800,000", "5819079", True),
        ("250", "247", False),
        ("$1,204.50", "1204.4987", True),
        ("-$12.50", "-12.5", True),
        ("€12.50", "12.5%", False),
        ("1.2 million", "1234567", True),
        ("1.2M", "1.234567e+06", True),
        ("1.2 million", "1.2", False),
        ("1.2 billion", "1234567", False),
        ("3.1e-5", "0.0000312", True),
        ("3.1 \N{MULTIPLICATION SIGN} 10⁻⁵", "p = 3.12e-05", True),
        ("3.1e-5", "3.12e-04", False),
        ("\N{MINUS SIGN}0.52", "-0.519", True),
        ("-0.52", "0.519", False),
        ("0.52", "-0.519", False),
        ("+0.52", "-0.519", False),
        ("0", "0.3", False),
        ("0", "0", True),
        ("2015.5", "2015.5", True),
    ],
)
def test_the_ways_to_write_a_number(figure, output, is_linked):
    assert sources(f"It is {figure}.", output) == {figure: "c0" if is_linked else None}


def test_words_before_a_figure_say_how_it_was_rounded_and_signed():
    assert sources("There are about 3,400.", "3395") == {"3,400": "c0"}
    assert sources("There are 3,400.", "3395") == {"3,400": None}
    assert sources("There are over 3,300.", "3395") == {"3,300": "c0"}
    assert sources("There are over 3,400.", "3395") == {"3,400": None}
    assert sources("Sales fell by 3.2%.", "-0.0321") == {"3.2%": "c0"}
    assert sources("Sales rose by 3.2%.", "-0.0321") == {"3.2%": None}
    assert sources("It takes 10.5-15.2 days.", "10.5 15.2") == {"10.5": "c0", "15.2": "c0"}


@pytest.mark.parametrize(
    "text",
    [
        "In 2015, and from 1999-2003 and 2019/20, in the 1990s.",
        "On 2015-03-01 at 14:30, on 1/3/2015, March 3, 2015 and 4 July, at 5 pm.",
        "With pandas 2.2, Python 3.12, v1.5 and release 3.0.1, in UTF-8.",
        "1. First\n2) Second\n   10. Nested\n\n## 3. Results\n\n### 3.2 Delays\n\n**4.** Last",
        "See cell 7, Cells 3, 4 and 12, cells 2-5 and step 2. I added 3 cells.",
        "Run `df.head(10)` or ``x = 1.5``.\n\n```python\nrate = 0.246\n```\n\n    y = 2.5\n",
        "```\nan open block 24.6",
        "The 95% confidence interval of Q3, the 2nd B747, col_2, the top 10 and a 7-day mean.",
        "See [this](https://example.com/24.6) and https://example.com/12, ![3.5](a.png) [1].",
        "The formula $\\frac{1}{2} x^2$, with p < 0.05, per 100,000 people.",
    ],
)
def test_these_have_no_figures(text):
    assert [figure.text for figure in find_figures(text)] == []


def test_figures_beside_what_is_left_alone_are_found():
    text = "1. In cell 7, 24.6% of 2,015 in 2015 cost $5 or $10, and $R^2 = 0.87$ is _12.5_."
    found = [figure.text for figure in find_figures(text)]
    assert found == ["24.6%", "2,015", "$5", "$10", "0.87", "12.5"]


def test_of_a_formula_in_brackets_only_the_result_is_a_figure():
    text = r"\(R^2 = 0.87\), \[ 100 \cdot 246 / 1000 = 24.6 \], \[about 12.5\] and \[31.5\]."
    assert [figure.text for figure in find_figures(text)] == ["0.87", "24.6", "12.5", "31.5"]


def test_code_that_is_only_a_number_is_a_figure():
    text = "Class `1` has `24.6%` of the `1,200` rows in `2015`, with `alpha=0.5`."
    assert [figure.text for figure in find_figures(text)] == ["24.6%", "1,200"]


def test_the_users_figures_and_the_codes_settings_are_left_alone():
    text = "Of 1,200 flights, 15% were 60 minutes late, and 15 were 45 minutes late."
    found = sources(text, "done", code="late = delay > 45", asked="Of 1200, were 15 over 60?")
    assert found == {"15%": None}


@pytest.mark.parametrize(
    "code", ['print("24.6%")', "print(24.6, '%')", "x = 0.246\nprint(f'{x:.1%}')"]
)
def test_an_echo_of_the_code_is_no_evidence(code):
    assert sources("It is 24.6%.", "24.6%", code=code) == {"24.6%": None}


def test_a_short_echo_is_doubted_and_a_format_is_no_echo():
    assert sources("It is 25%.", "25%", code="print('25%')") == {"25%": None}
    assert sources("It is 8.2.", "    8.20", code="print(f'{x:8.2f}')") == {"8.2": "c0"}


def test_tracebacks_warnings_and_reprs_give_no_numbers():
    error = {"output_type": "error", "ename": "E", "evalue": "24.6", "traceback": ["E: 24.6"]}
    stream = {"output_type": "stream", "name": "stdout", "text": "1.5\n"}
    assert [one.value for one in numbers_in(text_of([stream, error]), "")] == [1.5]
    for text in (
        "ValueError      Traceback (most recent call last)\nCell In[3], line 12\nValueError: 24.6",
        "/tmp/a.py:31: UserWarning: 24.6 is odd\n  warn(17)",
        "<Figure size 640x480 with 12 Axes>\n<Thing at 0x7f31>",
        "2015-03-01 14:30:15 float64",
    ):
        assert numbers_in(text, "") == []


@seeded
@given(
    index=st.lists(st.integers(0, 99_999), min_size=1, max_size=8, unique=True),
    values=st.lists(st.integers(-999_999, 999_999), min_size=8, max_size=8),
    form=st.sampled_from(["frame", "named", "two levels", "series", "series of two levels"]),
)
def test_a_table_gives_its_values_and_never_its_index(index, values, form):
    values = values[: len(index)]
    table = pd.DataFrame({"delay": values, "origin": "JFK"}, index=index)
    if form == "named":
        table = table.rename_axis("flight")
    elif "two levels" in form:
        table = table.rename_axis("flight").set_index("origin", append=True).swaplevel()
    shown = repr(table.delay if "series" in form else table)
    assert [number.value for number in numbers_in(shown, "")] == values


def test_more_digits_are_needed_further_away():
    text = "They are 7, 31, 24.6 and 1,234.5."
    output = "7 31 24.6 1234.5"
    assert list(sources(text, output).values()) == ["c0"] * 4
    assert list(sources(text, earlier=[output]).values()) == [None, None, "c10", "c10"]
    crowded = f"{output} 11.1 12.2 13.3 14.4"
    assert list(sources(text, present=[crowded]).values()) == [None, None, None, "c20"]
    assert sources("It is 24.6.", "24.6", earlier=["24.6"], present=["24.6"]) == {"24.6": "c0"}


def test_among_many_numbers_a_short_figure_needs_its_label():
    table = repr(
        pd.DataFrame({"delay": [n + 0.25 for n in range(10, 70)]}, index=[*"x" * 59, "JFK"])
    )
    assert sources("It is 42, or 42.25.", table) == {"42": None, "42.25": "c0"}
    assert sources("At JFK it is 69, not 42.", table) == {"69": "c0", "42": None}


def test_a_cited_figure_is_checked_against_that_cell_alone():
    def cite(number):
        return f"[cell {number}](a.ipynb#cell-id=c{number})"

    outputs = ("0.246", "0.093")
    right, wrong = {"24.6%": "c0", "9.3%": "c1"}, {"24.6%": None, "9.3%": None}
    assert sources(f"It is 24.6% ({cite(0)}) or 9.3% ({cite(1)}).", *outputs) == right
    assert sources(f"{cite(0)} gives 24.6%, and {cite(1)} gives 9.3%.", *outputs) == right
    assert sources(f"It is 24.6% ({cite(1)}) or 9.3% ({cite(0)}).", *outputs) == wrong
    assert sources(f"It is 24.6% and 9.3%. ({cite(5)})", *outputs) == wrong
    assert sources(f"See {cite(5)}. It is 24.6% and 9.3%.", *outputs) == right
    linked = "It is [24.6%](#cell-id=c1), not 9.3%."
    assert sources(linked, *outputs) == {"24.6%": None, "9.3%": "c1"}


@seeded
@given(
    value=st.decimals("-99999999", "99999999", places=5),
    places=st.integers(1, 4),
    form=st.sampled_from(["{:f}", "{:,f}", "{:f}%", "{:,f} €"]),
    error=st.integers(2, 9),
)
def test_a_rounding_is_linked_and_a_figure_that_is_off_is_not(value, places, form, error):
    assume(abs(value) >= 1)
    step = Decimal(10) ** -places
    rounded = value.quantize(step, ROUND_HALF_UP)
    output = repr(float(value / 100 if "%" in form else value))
    assert [*sources(f"It is {form.format(rounded)}.", output).values()] == ["c0"]
    assert [*sources(f"It is {form.format(rounded + error * step)}.", output).values()] == [None]
    assert [*sources(f"It is {form.format(-rounded)}.", output).values()] == [None]


PIECES = [*"0123456789" * 2, *".,-%$ \n`|[]()#*_e^\\", "📈", "²", "٣", "cell ", "e999", " million"]
any_text = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@seeded
@given(text=any_text, output=any_text, code=any_text)
def test_any_text_is_read_and_its_figures_are_where_they_are_said_to_be(text, output, code):
    end = 0
    for found in trace(text, seen(output, text, code=code), Seen(), set()):
        figure = found.figure
        assert figure.start >= end
        end = figure.start + len(figure.text)
        assert text[figure.start : end] == figure.text
