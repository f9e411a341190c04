"""Land a proposal on the template's branch, and release it."""

from dataclasses import dataclass

from syncer.authoring import changelog
from syncer.authoring.trial import findings_in
from syncer.backflow.prepare import Prepared, main_branch, trial_renders
from syncer.backflow.refusal import Refused
from syncer.backflow.send import Destination, branch_for, record_proposal
from syncer.backflow.workbench import workbench
from syncer.check.finding import Finding
from syncer.disk import File
from syncer.errors import SyncError
from syncer.project.ledger import Proposal
from syncer.trees import tree_with
from syncer.upstream.recipe import Render
from syncer.upstream.versions import latest_tag


@dataclass(frozen=True)
class Published:
    branch: str
    proposal: Proposal  # merged, by its own commit
    version: str | None  # None for a template that has no tags


def _last_release(prepared: Prepared) -> str | None:
    """None if this commit gets no tag: the template has none, or the project follows a side branch."""
    baseline = prepared.head.baseline
    return latest_tag(baseline.mirror) if prepared.base == main_branch(baseline) else None


def _next_version(prepared: Prepared) -> str:
    return changelog.next_version(changelog.in_order(prepared.head.baseline.mirror.refs.tags), None)


def _unreleased(prepared: Prepared, last: str) -> list[str]:
    mirror, span = prepared.head.baseline.mirror, (prepared.head.version.commit, f"^refs/tags/{last}")
    if mirror.refs.tags[last] == span[0]:
        return []
    return mirror.remembered("log", "--no-merges", "--reverse", "--format=%s", *span, "--").splitlines()


def reaches_projects(prepared: Prepared) -> bool:
    """With no tag to follow, projects take HEAD, which in a work tree may be a side branch just now."""
    baseline = prepared.head.baseline
    followed = baseline.project.ledger.followed(baseline.answers.file)
    return bool(_last_release(prepared)) or prepared.base in (followed, baseline.mirror.refs.default_branch)


def announcement(prepared: Prepared) -> str:
    """What publishing does, for the preview."""
    if prepared.base == "HEAD":
        raise SyncError("The template has no branch checked out to publish on.", "Check one out there, then run again.")
    if not (last := _last_release(prepared)):
        waits = "" if reaches_projects(prepared) else f"; projects get it once {prepared.base} is checked out there"
        return f"at once, with no review{waits}"
    others = "".join(f"\n       and with it: {subject}" for subject in _unreleased(prepared, last))
    return f"at once, with no review, as {_next_version(prepared)}{others}"


def check(prepared: Prepared) -> None:
    """The release checks, in each language, and with every option off. A finding that projects have now is no bar."""
    if not (found := _findings(prepared.renders)):
        return
    head, last = prepared.head, _last_release(prepared)
    with workbench(head, head.baseline.mirror.refs.tags[last] if last else None) as bench:
        known = {(one.rule, one.path, one.message) for one in _findings(trial_renders(bench, {}, prepared.going))}
    if new := [one for one in found if (one.rule, one.path, one.message) not in known]:
        listed = "".join(f"\n  {one.path}:{one.line}  {one.rule}  {one.message}" for one in dict.fromkeys(new))
        raise SyncError(f"Nothing was published, since projects would get:{listed}\n", "Mend that, then run again.")


def _findings(renders: list[Render | Refused]) -> list[Finding]:
    found: list[Finding] = []
    checked: list[dict[str, File]] = []
    for render in renders:
        if isinstance(render, Refused):
            found.append(Finding("render", "copier.yml", 1, str(render)))
        elif render.files not in checked:
            checked.append(render.files)
            found += findings_in(render)
    return found


def land(prepared: Prepared, destination: Destination) -> Published:
    """One commit, with its changelog entry, and its tag."""
    git, parent, author = prepared.head.baseline.mirror.git, prepared.head.version.commit, destination.author
    files, version, entry = dict(prepared.files), None, ""
    if last := _last_release(prepared):
        version = _next_version(prepared)
        entry = changelog.entry(version, list(dict.fromkeys(_unreleased(prepared, last) + prepared.message.summaries)))
        files |= _changelog(prepared, entry)
    commit = author.commit(git, tree_with(git, parent, files), [parent], prepared.message.commit)
    tags = {version: author.tag(git, commit, version, entry.removeprefix("## "))} if version else {}
    destination.publisher.advance(destination.base, commit, tags)
    proposal = Proposal("", branch_for(prepared), "merged", commit)
    record_proposal(prepared, proposal)
    return Published(destination.base, proposal, version)


def _changelog(prepared: Prepared, entry: str) -> dict[str, File | None]:
    """Where projects would receive the file, the entry goes in the tag alone."""
    head = prepared.head
    git = head.baseline.mirror.git
    listed = git.text("ls-tree", "-z", head.version.commit).split("\0")
    entry_in_git = next((line for line in listed if line.lower().endswith("\tchangelog.md")), "")
    name, is_a_file = entry_in_git.partition("\t")[2] or "CHANGELOG.md", entry_in_git[:3] in ("", "100")
    if not is_a_file or not (head.render.syntax.subdirectory or name in head.render.excluded):
        return {}
    (saved,) = git.blobs([f"{head.version.commit}:{name}"])
    return {name: File(changelog.with_entry(saved or b"", name, entry))}
