import pytest

from protocol.surface import record, schemas
from protocol.surface.current import current_surface
from protocol.surface.tools import SERVER_OPTIONS

PATH = {"type": "string", "maxLength": 100}
MODE = {"enum": ["fast", "slow"]}


@pytest.mark.journey
def test_the_public_surface_is_as_recorded(start_server):
    recorded = record.read(record.RECORD)
    current = current_surface(start_server(*SERVER_OPTIONS))
    if problems := record.breaking_changes(recorded, current):
        pytest.fail(record.explain(problems), pytrace=False)
    if additions := record.unrecorded(recorded, current):
        advice = f"These are new. If they are meant to be public for good, run {record.COMMAND}"
        pytest.fail("\n  ".join([advice, *additions]), pytrace=False)


def tool(required=("path",), **properties):
    schema = {"type": "object", "properties": properties, "required": required}
    return schemas.describe("tool", schema, is_input=True)


BEFORE = tool(path=PATH, mode=MODE)


@pytest.mark.parametrize(
    ("after", "problem"),
    [
        (tool(path=PATH), "mode was removed"),
        (tool(["path", "mode"], path=PATH, mode=MODE), "mode became required"),
        (tool(["path", "x"], path=PATH, mode=MODE, x=PATH), "x is new and required"),
        (tool(path=PATH, mode={"const": "fast"}), 'mode no longer allows "slow"'),
        (tool(path={"type": "integer"}, mode=MODE), "path no longer allows string"),
        (tool(path=PATH | {"maxLength": 9}, mode=MODE), "path has a tighter limit, maxLength=9"),
        (tool(path=PATH | {"minLength": 1}, mode=MODE), "path has a tighter limit, minLength=1"),
    ],
)
def test_a_breaking_change_is_named_and_cannot_be_recorded(tmp_path, after, problem):
    file = tmp_path / "record.txt"
    file.touch()
    record.update(file, BEFORE)
    assert record.breaking_changes(BEFORE, after) == [f"tool > {problem}"]
    with pytest.raises(record.BrokenPromiseError, match=problem):
        record.update(file, after)
    assert record.read(file) == BEFORE


@pytest.mark.parametrize(
    "after",
    [
        tool(path=PATH, mode=MODE, extra=PATH),
        tool(path=PATH, mode=MODE, extra={"properties": {"id": PATH}, "required": ["id"]}),
        tool([], path=PATH, mode=MODE),
        tool(path=PATH, mode={"enum": ["fast", "slow", "careful"]}),
        tool(path=PATH, mode={"anyOf": [MODE, {"type": "null"}]}),
        tool(path=PATH, mode={"type": "string"}),
        tool(path=PATH | {"maxLength": 200}, mode=MODE),
    ],
)
def test_an_addition_is_noticed_and_can_be_recorded(tmp_path, after):
    file = tmp_path / "record.txt"
    file.touch()
    record.update(file, BEFORE)
    assert record.unrecorded(BEFORE, after)
    record.update(file, after)
    assert record.unrecorded(record.read(file), after) == []
