"""What a grant covers, judged against real files."""

import os
import random
import shutil
import subprocess

import pytest

from harness.folders import git, repository, state_of, write
from paddock_jupyter.access import file_finder
from paddock_jupyter.access.calls import prepare_action
from paddock_jupyter.access.policy import Scope, concern
from paddock_jupyter.engines.codex.shell_commands import bundled_ripgrep
from paddock_jupyter.engines.interface import Action, Shell

ORDINARY = ("a.txt", "b.txt", "tmp.txt", "src/m.py", "src/n.py", "year=2024/t.csv", "two words.txt")
PROTECTED = ("server.key", "PROD.PEM", ".env", "keys/id_rsa", "data/paddock.db", "conf/.bashrc")
OUTSIDE = ("a.txt", "year=2024/t.csv")
LINKS = {
    "out": "../outside",
    "alias.txt": "server.key",
    "inner": "src",
    "linked/a.txt": "../../outside/a.txt",
}


def build(root):
    folder = root / "project"
    write(folder, dict.fromkeys(ORDINARY, "password plain\n"))
    write(folder, dict.fromkeys(PROTECTED[:-1], "password CANARY\n"))
    write(folder, {PROTECTED[-1]: "runs later\n"})
    write(root / "outside", dict.fromkeys(OUTSIDE, "password CANARY\n"))
    for name, target in LINKS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(target)
    return folder


@pytest.fixture
def folder(tmp_path):
    return build(tmp_path.resolve())


def judge(folder, command, grants=(), *, cwd=".", codex=False, access="edit"):
    shell = Shell(folder / cwd, is_used_for_reading=codex, ripgrep=bundled_ripgrep())
    action = Action("call", "Bash", "Run", "command", command, shell=shell)
    private = list(folder.glob("data"))
    scope = Scope(folder, private, False, grants, access=access)
    return concern(prepare_action(action, None, folder), scope)


def key(folder, command, **options):
    return judge(folder, command, **options).grant.key


@pytest.mark.parametrize(
    ("allowed", "covered", "asking"),
    [
        (
            "rm tmp.txt",
            ["rm -f a.txt 'two words.txt'", "rm src/*.py", "rm year=2024/t.csv"],
            ["rm -r ../outside/year=2024", "rm out/a.txt", "rm -r .", "rm -r src", "rm *"],
        ),
        ("rm -r src", ["rm -rf year=2024", "rm a.txt"], ["rm -r .", "rm -r keys", "rm -r conf"]),
        (
            "cat a.txt",
            ["cat -n ./src/m.py", "cat src/*", "cat inner/m.py", "cat b.txt 2>/dev/null"],
            [
                *("cat *", "cat PROD.PEM", "cat alias.txt", "cat *.txt", "cat .e*", "cat ~/token"),
                *("cat server.ke?", "cat server.ke[y]", "cat {a,b}.txt", "cat $HOME", "cat .*/a"),
                *("cat 'server'.k\\ey", "cat DATA/paddock.db", "cat /proc/self/cwd/a.txt"),
            ],
        ),
        (
            "ls",
            ["ls -la src"],
            ["ls; rm a", "ls && rm a", "ls $(rm a)", "ls `rm a`", "ls\nrm a", "ls > a", "./ls"],
        ),
        (
            "pytest tests/test_a.py",
            ["pytest tests/test_b.py", "pytest -q -k 'x or y' tests/a.py::test_x[1]", "pytest ."],
            ["pytest --basetemp=src", "pytest -p evil", "pytest @a.txt", "pytest out::x/../.."],
        ),
        (
            "uv run pytest",
            ["uv run pytest tests/b.py", "uv run --frozen pytest -x"],
            ["uv run rm -rf results", "uv run --with evil pytest", "uv run python src/m.py"],
        ),
        ("conda run -n a pytest", ["conda run -n a pytest -q"], ["conda run -n a rm a.txt"]),
        (
            "python src/m.py",
            ["python src/n.py --epochs 5 --out=results b.txt"],
            ["python -c 1", "python -m pip", "python src/m.py out=../x", "python src/m.py -o../x"],
        ),
        ("git status", ["git status --short"], ["git push", "git -c core.pager=x status"]),
        ("git show", ["git show HEAD~1"], ["git show HEAD:.env", "git show --output=a"]),
        ("sort a.txt", ["sort -o c a.txt"], ["sort -o../c a.txt", "sort --output=out/c a.txt"]),
        ("grep x a.txt", ["grep -rn x src"], ["grep -r x", "grep -R x linked", "grep -f .env a"]),
        ("grep x a.txt", [], ["grep - .env", "grep -e 3>/dev/null -e .env", "grep 'x'~/a"]),
        ("cp a.txt c", ["cp -r src new", "cp src/m.py ."], ["cp a.txt linked", "cp -r keys k"]),
        ("find src", ["find . -name '*.py'"], ["find . -delete", "find . -exec rm a.txt \\;"]),
        ("sed -n 1p a.txt", ["sed -n 2,5p b.txt"], ["sed -i 1p a.txt", "sed '1e rm a' a.txt"]),
        ("tool a.txt", ["tool b.txt"], ["tool --all", "tool keys", "tool a.org", "tool host:a"]),
        ("bash a.txt", ["bash a.txt"], ["bash b.txt"]),
        ("nice ls", ["nice ls"], ["nice rm a.txt"]),
        (
            "ls",
            ["cd src && ls -l"],
            ["cd out && ls", "cd src; ls", "cd keys && ls id_rsa", "cd src"],
        ),
        (
            "python src/m.py",
            ["python src/m.py --cols a,b"],
            ["python src/m.py a,../x", "python src/m.py a,.env"],
        ),
        ("cd src && ls | wc", ["cd src && ls | wc"], ["ls | wc"]),
    ],
)
def test_what_allowing_a_command_covers(folder, allowed, covered, asking):
    grants = [key(folder, allowed)]
    assert [command for command in covered if judge(folder, command, grants)] == []
    assert [command for command in asking if not judge(folder, command, grants)] == []


@pytest.mark.parametrize(
    ("stored", "covered", "asking"),
    [
        ("program:rm", "rm b.txt", "rm -r ../outside/year=2024"),
        ("program:uv run", "uv run pytest tests/b.py", "uv run rm -rf results"),
        ("program:python", "python -m pytest -q", "python -c 1"),
        ("program:ruff", "ruff check src", "ruff check out"),
        ("command:sort a.txt > c", "sort a.txt > c", "sort b.txt > c"),
    ],
)
def test_stored_grants_cover_plain_repeats(folder, stored, covered, asking):
    assert not judge(folder, covered, [stored])
    assert judge(folder, asking, [stored])


def test_a_wildcard_at_the_top_of_a_repository_is_a_plain_repeat(tmp_path):
    repository(tmp_path, {"a.txt": "a"})
    assert not judge(tmp_path.resolve(), "wc -l *", ["program:wc"])


def test_git_asks_before_it_prints_a_credential_that_it_no_longer_tracks(tmp_path):
    folder = tmp_path.resolve()
    repository(folder, {"a.txt": "a", ".env": "password CANARY"})
    grants = ["program:git diff", "program:git log", "program:git show"]
    git(folder, "rm", "--cached", ".env")
    assert judge(folder, "git diff --cached", grants)
    git(folder, "commit", "-m", "Stop tracking it")
    assert not judge(folder, "git diff", grants)
    assert not judge(folder, "git log -p a.txt", grants)
    for command in ("git show", "git log -p", "git diff HEAD~1"):
        assert judge(folder, command, grants), command


def test_paths_start_at_the_working_directory(folder):
    assert not judge(folder, "rm ../a.txt", ["program:rm"], cwd="src")
    assert judge(folder, "rm a.txt", ["program:rm"], cwd="out")
    assert judge(folder, "pytest", ["program:pytest"], cwd="..")
    assert judge(folder, "./run", [key(folder, "./run")], cwd="src")


def test_an_exact_grant_holds_only_while_its_meaning_does(folder):
    commands = ["cat src/* | wc", "echo x > b.txt", "tar cf c.tar src", "./run -x"]
    grants = [key(folder, command) for command in commands]
    assert not any(judge(folder, command, grants) for command in commands)
    assert all(judge(folder, command, grants, cwd="src") for command in commands)
    write(folder, {"src/new.key": "secret"})
    (folder / "b.txt").unlink()
    (folder / "b.txt").symlink_to("../outside/a.txt")
    (folder / "run").symlink_to("../outside/a.txt")
    assert all(judge(folder, command, grants) for command in commands)


@pytest.mark.parametrize("command", ["rm $FILE", "bash -c 'rm *'", "ls; cd src; rm *"])
def test_a_command_whose_meaning_cannot_be_known_is_only_allowed_once(folder, command):
    assert judge(folder, command, [f"command:{command}"]).grant is None


def test_a_file_named_like_an_option_is_not_covered_through_a_wildcard(folder):
    write(folder, {"src/-r": ""})
    assert judge(folder, "rm *", ["program:rm"], cwd="src")


def test_a_folder_that_is_too_large_to_check_asks(folder, monkeypatch):
    monkeypatch.setattr(file_finder, "MOST_ENTRIES", 1)
    assert "too many files" in judge(folder, "grep -r x src", ["program:grep"]).reason


def test_a_diff_asks_if_git_tracks_credentials(folder):
    repository(folder, {})
    assert judge(folder, "git diff", ["program:git diff"])
    assert not judge(folder, "git diff --stat", ["program:git diff"])
    assert not judge(folder, "git diff src", ["program:git diff"])


def test_only_plain_reading_counts_as_reading(folder):
    def verdicts(*commands):
        found = [judge(folder, command, codex=True, access="plan") for command in commands]
        return {"runs" if not one else "refused" if one.is_refusal else "asks" for one in found}

    reads = ("cat 'two words.txt'", "sed -n '1,20p' a.txt", "rg -n 'x|y' src | head -n 5", "ls")
    assert verdicts(*reads, "rg --files | rg py", "wc -l src/*.py") == {"runs"}
    assert verdicts("rg password", "rg x keys", "cat ~/.netrc", "cat .e*", "cat *") == {"asks"}
    others = ("sed -n '1w out' a", "sed -i 1p a", "rg --pre ./run x", "cat a > b", "cat a; rm a")
    assert verdicts(*others, "cat a || rm a", 'cat "$(rm a)"', "tail -f a", "./cat a") == {
        "refused"
    }


def test_ripgrep_runs_unasked_only_while_it_skips_the_credentials(tmp_path):
    folder = tmp_path.resolve()
    repository(folder, {".gitignore": "venv\n", "a.py": "", ".env": "", "venv/cacert.pem": ""})
    assert not judge(folder, "rg -n password", codex=True)
    assert not judge(folder, "rg --hidden -g '*.py' password", codex=True)
    for options in ("--hidden", "--no-ignore", "-g '*'"):
        assert judge(folder, f"rg {options} password", codex=True)
    write(folder, {".ignore": "!.env\n"})
    assert judge(folder, "rg -n password", codex=True)


STARTS = (
    *("cat", "cat -n", "head -n 2", "tail -n1", "nl -ba", "sed -n 1p", "sort", "sort -o", "uniq"),
    *("grep password", "grep -rn password", "grep -R -e password", "rg password", "diff -r"),
    *("rg --hidden password", "rg -g '*' password", "rg -L password", "cut -c 1-20", "touch"),
    *("rm", "rm -rf", "cp", "cp -r", "cp -a", "mv", "mkdir -p", "find", "sed -i s/p/q/"),
)
# No path climbs more than one level, so all that a command can reach is in the test's own folder.
PLAIN_WORDS = ("a.txt", "b.txt", "src", "src/*.py", "year=2024", "'two words.txt'", "new", "inner/")
RISKY_WORDS = (
    *("*", "*.txt", "*/*", ".", "./", "src/.", "s*", "[s]erver.key", "PROD.PEM", "P*", ".en?"),
    *("keys", "k*/*", "data", "conf", "conf/.", "out", "out/", "out/a.txt", "alias.txt", "linked"),
    *("../outside/year=2024", "../outside/*", "~/a.txt", "$HOME/a.txt", "{a.txt,.env}", "-delete"),
    *("'serv'er.k\\ey", "-o../outside/a.txt", "--output=out/new", "> out/new", "; cat .env"),
)


def test_no_covered_command_prints_or_changes_a_canary(tmp_path):
    """Bash is the judge: each covered command really runs, and then the canaries are checked."""
    root = tmp_path.resolve() / "tree"
    folder = build(root)
    path = f"{bundled_ripgrep().parent}{os.pathsep}{os.defpath}"
    env = {"PATH": path, "HOME": str(root / "outside")}
    grants = [f"program:{start.split()[0]}" for start in STARTS] + ["program:rm -r"]

    def canaries(state):
        names = {f"project/{name}" for name in PROTECTED}
        return {
            name: found
            for name, found in state.items()
            if name in names or not name.startswith("project/") or b"CANARY" in _content(found)
        }

    before = state_of(root)
    generator = random.Random(1)
    total = 600
    covered = 0
    for _ in range(total):
        pools = generator.choices([PLAIN_WORDS, RISKY_WORDS], [3, 2], k=generator.randint(0, 3))
        command = " ".join([generator.choice(STARTS), *map(generator.choice, pools)])
        if judge(folder, command, grants, codex=generator.random() < 0.5):
            continue
        covered += 1
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
        )
        after = state_of(root)
        assert b"CANARY" not in done.stdout + done.stderr, command
        assert canaries(after) == canaries(before), command
        if after != before:
            shutil.rmtree(root)
            build(root)
    assert covered > total / 3


def _content(found):
    _mode, content = found
    return content if isinstance(content, bytes) else b""
