"""The merge of a variant's cells. A notebook is written as "id=source id=source"."""

from dataclasses import replace

import pytest

from paddock_jupyter.history.variants.merging import merge
from paddock_jupyter.notebooks.documents.snapshot import Cell

BASE = "a=1 b=2 c=3"


def cells(text):
    """A source that ends in "!" has been run."""
    found = []
    for index, word in enumerate(text.split()):
        cell_id, source = word.split("=")
        count = 1 if source.endswith("!") else None
        fields = {"cell_type": "code", "source": source.rstrip("!"), "execution_count": count}
        found.append(Cell.of(fields, cell_id, index))
    return found


@pytest.mark.parametrize(
    ("original", "variant", "merged", "kept"),
    [
        ("a=1 b=2 c=3 x=8", "y=9 a=1 b=5 c=3", "y=9 a=1 b=5 c=3 x=8", ""),
        ("a=1 b=4 c=3", "a=1 b=5 c=3", "a=1 b=4 c=3", "b"),
        ("a=1 b=5 c=3", "a=1 b=5! c=3", "a=1 b=5! c=3", ""),
        ("a=1 b=4 c=3", "a=1! b=2! c=3", "a=1! b=4 c=3", ""),
        ("a=1 b=2! c=3", "a=1 b=5 c=3", "a=1 b=5 c=3", ""),
        ("a=1 b=4 c=3", "a=1", "a=1 b=4", "b"),
        ("a=1", "a=1 b=5 c=3!", "a=1", "b"),
        ("a=1 b=4 c=3", "c=3 a=1 b=2", "c=3 a=1 b=4", ""),
        ("b=2 a=1 c=3", "c=6 a=1 b=2", "b=2 a=1 c=6", ""),
        # Cut and pasted in the original, or read from a file that stores no ids.
        ("a=1 c=3 z=2", "a=1 b=5 c=3", "a=1 c=3 b=5", ""),
        ("x=1 y=4 z=3", "a=7 b=5 c=3", "a=7 y=4 z=3", "b"),
    ],
)
def test_each_side_keeps_its_changes_and_the_original_wins_a_conflict(
    original, variant, merged, kept
):
    result = merge(cells(BASE), cells(original), cells(variant))
    fields = [
        [(cell.id, cell.source, cell.execution_count) for cell in notebook]
        for notebook in (result.cells, cells(merged))
    ]
    assert fields[0] == fields[1]
    assert [change.key for change in result.kept] == kept.split()
    assert merge(cells(BASE), cells(original), cells(variant), kept.split()).kept == []


def test_new_outputs_in_the_original_are_kept_and_drawing_a_chart_changes_nothing():
    def showing(heights, *, is_drawn=False):
        figure = {"data": [{"type": "bar", "y": heights}], "layout": {}}
        data = {"application/vnd.plotly.v1+json": figure}
        if is_drawn:
            figure["layout"] = {"autosize": True, "yaxis": {"autorange": True, "range": [0, 9]}}
            data["image/png"] = "picture"
        return [replace(cells("a=1!")[0], outputs=[{"output_type": "display_data", "data": data}])]

    only_opened = merge(showing([1]), showing([2]), showing([1], is_drawn=True))
    assert (only_opened.taken, only_opened.kept) == ([], [])
    both_ran = merge(showing([1]), showing([2]), showing([3]))
    assert (both_ran.cells, both_ran.kept_numbers) == (showing([2]), [1])
    only_collapsed = [replace(showing([1])[0], metadata={"collapsed": True})]
    assert merge(showing([1]), showing([2]), only_collapsed).cells == showing([2])
    assert merge(showing([1]), showing([1], is_drawn=True), showing([3])).cells == showing([3])
