"""What a pull request from a folder would publish, and what is missing before one can be made."""

import re
import shutil
import subprocess
from pathlib import Path

from paddock_jupyter.git import branches, program, uncommitted
from paddock_jupyter.protocol.changes import PullRequestPlan

_GH_SECONDS = 15
_LISTED = 200


def pull_request_plan(folder: Path) -> PullRequestPlan:
    remotes = (program.try_output(folder, "remote") or "").splitlines()
    remote = "origin" if "origin" in remotes else next(iter(remotes), "")
    address = program.try_output(folder, "remote", "get-url", "--push", "--", remote) or ""
    # Commits and pushes cover the whole repository, so list the changes from its top.
    top = Path(program.try_output(folder, "rev-parse", "--show-toplevel") or folder)
    files = [file.path for file in uncommitted.changed_files(top, with_copies=True)]
    log = program.try_output(
        folder, "log", "--format=%s", "HEAD", "--not", f"--remotes={remote}", "--"
    )
    commits = log.splitlines() if log else []
    branch, base = branches.current(folder), _base(folder, remote)
    return PullRequestPlan(
        missing=[*_missing_of_gh(folder), *_missing_of_repository(folder, remote)],
        remote=remote,
        address=re.sub(r"(?<=://)[^/]*@", "", address),
        branch=None if branch == base else branch,
        base=base,
        files=files[:_LISTED],
        file_count=len(files),
        commits=commits[:_LISTED],
        commit_count=len(commits),
    )


def _base(folder: Path, remote: str) -> str:
    head = program.try_output(
        folder, "symbolic-ref", "-q", "--short", f"refs/remotes/{remote}/HEAD"
    )
    if head:
        return head.removeprefix(f"{remote}/")
    return "master" if branches.exists(folder, "master") else "main"


def _missing_of_repository(folder: Path, remote: str) -> list[str]:
    if not remote:
        return ["This repository has no remote. Add one with: git remote add origin ADDRESS"]
    if not uncommitted.has_commit(folder):
        return ["This repository has no commit yet, so there is nothing to compare a branch with."]
    return []


def _missing_of_gh(folder: Path) -> list[str]:
    if not shutil.which("gh"):
        return ["GitHub's program gh is not installed where Jupyter runs. See cli.github.com."]
    command = ["gh", "auth", "status"]
    try:
        subprocess.run(command, cwd=folder, capture_output=True, timeout=_GH_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return ["gh did not answer. Check this machine's connection to GitHub."]
    except subprocess.CalledProcessError:
        return ["gh is not signed in. Run this in a terminal: gh auth login"]
    return []
