from pathlib import Path

import pytest

from paddock_jupyter.access.calls import prepare_action
from paddock_jupyter.access.policy import Scope, concern
from paddock_jupyter.engines.claude.tool_calls import action
from paddock_jupyter.protocol.base import Publishing


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path.resolve() / "project"
    (folder / "conf").mkdir(parents=True)
    (folder / "out").symlink_to(tmp_path)
    (folder / ".claude").symlink_to(folder / "conf")
    (folder / "innocent").symlink_to(folder / ".git")
    return folder


def judge(folder, tool, arguments, *, dont_ask=False, grants=(), private=()):
    wanted = action("call", tool, arguments, folder)
    scope = Scope(folder, private, dont_ask, grants)
    return concern(prepare_action(wanted, None, folder), scope)


@pytest.mark.parametrize(
    ("tool", "path", "reason"),
    [
        ("Read", "data.csv", None),
        ("Write", "new/deep/file.py", None),
        ("Write", "conf/../data.csv", None),
        ("Read", ".git/config", None),
        ("Write", ".gitignore", None),
        ("Read", ".env.example", None),
        ("Read", "../project-two/data.csv", "outside"),
        ("Read", "out/data.csv", "outside"),
        ("Write", "out/../data.csv", "outside"),
        ("Write", " /etc/hosts", "outside"),
        ("Write", "~/.bashrc", "outside"),
        ("Write", "nested/.git/hooks/pre-commit", "run later"),
        ("Write", ".GIT/config", "run later"),
        ("Write", ".claude/settings.json", "run later"),
        ("Write", "innocent/config", "run later"),
        ("Edit", ".mcp.json", "run later"),
        ("Write", "jupyter_server_config.py", "run later"),
        ("Read", ".env.local", "credentials"),
        ("Read", "keys/server.pem", "credentials"),
    ],
)
def test_files(folder, tool, path, reason):
    found = judge(folder, tool, {"file_path": path}, dont_ask=True)
    assert found is None if reason is None else reason in found.reason


@pytest.mark.parametrize(
    ("tool", "arguments", "asks"),
    [
        ("Glob", {"pattern": "**/*.py"}, False),
        ("Glob", {"pattern": "/etc/*"}, True),
        ("Glob", {"pattern": "*/../../*"}, True),
        ("Glob", {"pattern": "{/etc,conf}/*"}, True),
        ("Grep", {"pattern": "/etc/*"}, False),
        ("Grep", {"pattern": "x", "path": "out"}, True),
        ("Bash", {"command": "ls"}, True),
        ("WebFetch", {"url": "https://example.org"}, True),
        ("mcp__linear__create_issue", {}, True),
        ("SomeFutureTool", {}, True),
        ("Agent", {"prompt": "x"}, False),
        ("Agent", {"prompt": "x", "isolation": "worktree"}, True),
        ("TaskCreate", {"subject": "x"}, False),
    ],
)
def test_other_tools(folder, tool, arguments, asks):
    assert (judge(folder, tool, arguments) is not None) == asks


def test_paddocks_data_is_guarded_inside_a_project_but_a_scratch_folder_is_free(folder):
    data = folder / "data"
    assert judge(folder, "Read", {"file_path": "data/paddock.db"}, private=[data])
    assert judge(folder, "Grep", {"pattern": "x"}, private=[data])
    scratch = data / "scratch/one"
    assert not judge(scratch, "Write", {"file_path": "a.txt"}, private=[data])
    assert judge(scratch, "Read", {"file_path": "../two/a.txt"}, private=[data])


def test_allowing_one_guarded_path_does_not_cover_another_that_the_call_may_mean(folder):
    grant = judge(folder, "Write", {"file_path": ".mcp.json"}).grant
    assert not judge(folder, "Write", {"file_path": ".mcp.json"}, grants=[grant.key])
    assert judge(folder, "Write", {"file_path": "out/../.mcp.json"}, grants=[grant.key])


@pytest.mark.parametrize("access", ["plan", "guided"])
@pytest.mark.parametrize(
    ("tool", "verdict"),
    [
        *((tool, "refused") for tool in ("Write", "NotebookEdit", "Bash", "mcp__db__drop", "New")),
        *((tool, "asks") for tool in ("WebFetch", "WebSearch", "AskUserQuestion")),
        *((tool, "runs") for tool in ("Read", "Grep", "Agent", "TaskCreate")),
    ],
)
def test_read_only_access_overrules_grants_and_dont_ask(folder, access, tool, verdict):
    wanted = action("call", tool, {"file_path": "a", "command": "ls", "url": "https://a.b"}, folder)
    scope = Scope(folder, (), True, ["program:ls", f"tool:{tool}"], access=access)
    found = concern(prepare_action(wanted, None, folder), scope)
    assert ("runs" if not found else "refused" if found.is_refusal else "asks") == verdict


@pytest.mark.parametrize(
    ("command", "covered"),
    [
        ("git add -A -- ':/' ':!*.ipynb_checkpoints/*'", True),
        ("git commit -m 'Fix `mean`; $5\n\nMore'", True),
        ("git push -u origin fix", True),
        ('gh pr create --draft --title "A (b)" --body x', True),
        ("git push -u origin main", False),
        ("git push --force origin fix", False),
        ("git add -f .env", False),
        ("git commit --amend -m x", False),
        ('git commit -m "$(cat .env)"', False),
        ("git status; rm -r data", False),
        ("git status\nrm -r data", False),
        ("git diff --output=a", False),
        ("git diff /etc/hosts a", False),
        ("gh pr create --draft --repo other/repo", False),
        ("gh pr merge", False),
    ],
)
def test_what_confirming_a_pull_request_covers(command, covered):
    scope = Scope(Path("/p"), (), False, (), publishing=Publishing(remote="origin", branch="fix"))
    wanted = action("call", "Bash", {"command": command}, Path("/p"))
    assert (concern(prepare_action(wanted, None, scope.folder), scope) is None) == covered
