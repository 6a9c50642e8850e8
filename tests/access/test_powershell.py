"""Codex's reads on Windows, wrapped as Codex wraps them, judged against real files."""

import shlex

import pytest

from harness.folders import write
from paddock_jupyter.access.calls import prepare_action
from paddock_jupyter.access.policy import Scope, concern
from paddock_jupyter.engines.codex.shell_commands import bundled_ripgrep
from paddock_jupyter.engines.interface import Action, Shell

POWERSHELL_5 = r"C:\WINDOWS\System32\WindowsPowerShell\v1.0\powershell.exe"
POWERSHELL_7 = r"C:\Program Files\PowerShell\7\pwsh.exe"
READS = [
    "Get-Content a.txt",
    "get-content -LiteralPath 'two words.txt' -Raw -Encoding utf8",
    'Get-Content -Path "src/m.py" | Select-Object -Skip 10 -First 20',
    "Get-ChildItem -Force; Get-ChildItem src -Name; Get-Location",
    r"rg -n 'import\s+\w+' src",
    "rg --files -g '*.py' | select -First 5",
    "cat a.txt | rg plain",
    "Get-ChildItem | Select-Object Name",
]


@pytest.fixture
def folder(tmp_path):
    names = ("a.txt", "two words.txt", "src/m.py", ".env", "keys/id_rsa")
    write(tmp_path, dict.fromkeys(names, "plain\n"))
    return tmp_path.resolve()


def in_plan(folder, script, program=POWERSHELL_5):
    command = shlex.join([program, "-NoProfile", "-Command", script])
    shell = Shell(folder, is_used_for_reading=True, ripgrep=bundled_ripgrep())
    action = Action("call", "Bash", "Run", "command", command, shell=shell)
    return concern(
        prepare_action(action, None, folder), Scope(folder, (), False, (), access="plan")
    )


@pytest.mark.parametrize("program", [POWERSHELL_5, POWERSHELL_7])
def test_plain_reads_run_unasked_in_plan(folder, program):
    assert [script for script in READS if in_plan(folder, script, program)] == []


@pytest.mark.parametrize(
    "script",
    ["Get-Content .env", "type ../a.txt", "gc a.txt; gc .ENV", "rg plain", "rg --hidden plain ."],
)
def test_a_read_of_credentials_or_outside_the_folder_asks(folder, script):
    found = in_plan(folder, script)
    assert found.grant.label.startswith("searching")
    assert not found.is_refusal


@pytest.mark.parametrize(
    "script",
    [
        "Remove-Item a.txt",
        "Get-Content a.txt; Remove-Item a.txt",
        "Get-Content a.txt\nRemove-Item a.txt",
        "Get-Content a.txt > b.txt",
        "Get-Content a.txt | Set-Content b.txt",
        "Get-Content a.txt | Select-Object { Remove-Item a.txt }",
        "Get-Content (Remove-Item a.txt)",
        'Get-Content "$(Remove-Item a.txt)"',
        "Get-Content 'a\u2019; Remove-Item a.txt; \u2018'",
        "Get-ChildItem -Force | Get-Content",
        "Get-Content a.txt,.env",
        "Get-Content '.en?'",
        "Get-Content '.en[v]'",
        "Get-Content .env.",
        "Get-Content '.env '",
        "Get-Content '.env::$DATA'",
        "Get-Content Env:OPENAI_API_KEY",
        "Get-Content ~/notes.txt",
        "Get-Content -Path:.env",
        "rg plain '.env::$DATA'",
        "rg --pre sh plain a.txt",
        "rg 'plain\" .env \"' a.txt",
        "",
    ],
)
def test_anything_else_is_refused_in_plan(folder, script):
    assert in_plan(folder, script).is_refusal


def test_another_program_with_powershells_name_is_refused(folder):
    for program in ("powershell.exe", r"C:\Users\me\project\pwsh.exe"):
        assert in_plan(folder, "Get-Content a.txt", program).is_refusal
