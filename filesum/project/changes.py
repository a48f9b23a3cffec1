"""Ask git what a branch has changed since it left another."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filesum.errors import FilesumError
from filesum.project.config import git_top
from filesum.project.repository import GitUnavailableError, Repository


@dataclass(frozen=True)
class Changes:
    """What differs between the work tree and the commit that it branched from."""

    unchanged: frozenset[str]  # Tracked files. Any other file is changed or new.
    touched: frozenset[str]  # Changed and deleted files, and the folders above them.
    commits: frozenset[str]

    def explain(self, causes: Iterable[str], commit: str) -> bool:
        """Say whether they reach a cause, and the breaking commit if one is known."""
        reached = any(cause.rstrip("/") in self.touched for cause in causes)
        return reached and (not commit or commit in self.commits)


def since(top: Path, ref: str) -> Changes:
    """Compare with the merge base of ``ref`` and HEAD, as a pull request does."""
    if git_top(top) != top:
        raise FilesumError(f"--since needs git, and {top} is not in a repository.")
    repository = Repository(top)
    try:
        if not (base := _base(repository, ref)):
            return Changes(frozenset(), frozenset(), frozenset())
        tracked = {*repository.fields("ls-files", "-z")}
        changed = {
            *repository.fields(
                "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff",
                "--ignore-submodules=dirty", base, "--",
            )
        }  # fmt: skip
        commits = repository.run("rev-list", f"{base}..HEAD", "--").split()
    except GitUnavailableError as error:
        raise FilesumError(f"--since cannot compare with {ref}: {error}") from error
    folders = {str(up) for path in changed for up in PurePosixPath(path).parents}
    return Changes(
        frozenset(tracked - changed), frozenset(changed | folders), frozenset(commits)
    )


def _base(repository: Repository, ref: str) -> str:
    """Return the merge base, or "" for the HEAD of a repository with no commit."""
    advice = "Check its spelling, or fetch it."
    if repository.boundary():
        advice = (
            "This clone is shallow: run `git fetch --unshallow`, or on GitHub Actions "
            "check out with `fetch-depth: 0`."
        )
    verify = "rev-parse", "--verify", "--quiet", "--end-of-options"
    if not (commit := _answer(repository, *verify, f"{ref}^{{commit}}")):
        if ref == "HEAD":
            return ""
        raise FilesumError(
            f"--since: there is no commit {ref!r} in {repository.top}. {advice}"
        )
    if not (base := _answer(repository, "merge-base", "--", commit, "HEAD")):
        raise FilesumError(f"--since: {ref} and HEAD share no commit. {advice}")
    return base


def _answer(repository: Repository, *arguments: str) -> str:
    """Return what git says, or "" where it fails in silence, which means no."""
    try:
        return repository.run(*arguments).strip()
    except GitUnavailableError as error:
        if str(error):
            raise
        return ""
