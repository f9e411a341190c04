"""What must not leave the project, in a change, a reason or a title."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from syncer.address import parse_remote
from syncer.backflow.generalise import Vocabulary
from syncer.backflow.refusal import Refused
from syncer.changes.change import Change
from syncer.changes.names import is_distinctive, name_pattern
from syncer.git import Git
from syncer.hazards.scan import hidden_text, home_paths, secrets
from syncer.sync.baseline import Baseline
from syncer.sync.identity import own_names
from syncer.text import decode, why_not_text
from syncer.upstream.holes import STAND_IN, is_secret, values_from

_SHORTEST_SECRET = 4
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_REWORD = "reword it, or use --edit"


class Guard:
    """`in_template` tells whether the template's own sources have a text, which is then no news to it."""

    def __init__(self, baseline: Baseline, vocabulary: Vocabulary, in_template: Callable[[str], bool]) -> None:
        self._baseline, self._vocabulary, self._in_template = baseline, vocabulary, in_template

    @cached_property
    def _remotes(self) -> list[str]:
        """The `owner/name` of each, or its path if it is on this machine."""
        listed = Git(self._baseline.project.root).maybe("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
        urls = (line.partition(" ")[2] for line in listed.splitlines())
        return [remote.path if (remote := parse_remote(url)) else url.removesuffix(".git") for url in urls]

    @cached_property
    def _addresses(self) -> list[re.Pattern[str]]:
        """Each with the host or folders before it."""
        root = self._baseline.project.root
        own = {text for text in (str(root), root.as_posix(), *self._remotes) if len(text) > 3}
        before = r"(?<![\w@.:/-])(?:[\w@.:/-]{1,200}[:/])?"
        return [re.compile(rf"(?i){before}{re.escape(text)}(?!\w)") for text in own if not self._in_template(text)]

    @cached_property
    def _names(self) -> list[re.Pattern[str]]:
        repositories = filter(is_distinctive, (path.rpartition("/")[2] for path in self._remotes))
        names = [*own_names(self._baseline), *repositories]
        return [name_pattern(name) for name in names if not self._in_template(name)]

    @cached_property
    def _secret_values(self) -> list[str]:
        values = (value.strip("\"' ") for value in (*self._baseline.secrets.values(), *self._former_secrets()))
        return [STAND_IN, *(v for v in values if len(v) >= _SHORTEST_SECRET and not self._in_template(v))]

    def _former_secrets(self) -> Iterator[str]:
        """Where the project has since removed a secret's line, the file's committed versions may still tell it."""
        baseline, git = self._baseline, Git(self._baseline.project.root)
        for path, holes in baseline.render.holes.items():
            if holes.keys() - baseline.values.get(path, {}).keys():
                commits = (git.maybe("log", "--format=%H", "--", path) or "").split()
                versions = (
                    git.blobs([f"{commit}:./{path}" for commit in commits[:20] + commits[-1:]]) if commits else []
                )
                rendered = decode(baseline.render.files[path].data, path).body
                for version in filter(None, versions):
                    for index, values in values_from(rendered, holes, decode(version, path).body).items():
                        yield from (own for was, own in zip(holes[index].values, values, strict=True) if is_secret(was))

    def _check_text(self, text: str, holder: str) -> None:
        if any(value in text for value in self._secret_values):
            raise Refused(f"{holder} holds the value of a secret answer; take it out")
        for hazard in secrets(text):
            raise Refused(
                f"{holder} holds what looks like a secret ({hazard.what}); take it out, or if it is a false alarm, "
                "put `pragma: allowlist secret` in a comment on that line"
            )
        for hazard in home_paths(text):
            raise Refused(f"{holder} holds {hazard.what}; make it relative, or start it with ~/")
        for hazard in hidden_text(text):
            raise Refused(f"{holder} holds hidden Unicode ({hazard.what}); take it out")
        if _NOT_UTF8.search(text):
            raise Refused(f"{holder} holds bytes that are not UTF-8; save it as UTF-8")

    def check_change(self, change: Change, data: bytes | None = None) -> None:
        """`data` is the content of a file that is not text."""
        self._check_holes(change)
        if data is not None and why_not_text(data) != "binary":
            raise Refused("the file is neither UTF-8 text nor binary; save it as UTF-8")
        strings = "\n".join(found.decode() for found in re.findall(rb"[ -~]{6,}", (data or b"").replace(b"\0", b"")))
        had = set(change.removed.splitlines())
        name = f"{change.path}\n" * (change.kind == "new")
        self._check_text(name + strings + "".join(f"{ln}\n" for ln in change.added.split("\n") if ln not in had), "it")
        new, old = self._literal(name + change.added) + strings, self._literal(change.removed)
        for pattern in self._names + self._addresses:
            if len(found := pattern.findall(new)) > len(pattern.findall(old)):
                raise Refused(f"it names this project ({found[0]}) in a way that no answer can stand for; {_REWORD}")
        if any(
            len(p.findall(change.added)) > len(p.findall(change.removed))
            for p in self._addresses
            if self._leaks(p, change)
        ):
            raise Refused(f"it holds this project's address; {_REWORD}")

    def _leaks(self, address: re.Pattern[str], change: Change) -> bool:
        """Whether a part of the address, such as its owner, would still stand there once answers are variables."""
        return any(
            re.search(r"\w", self._literal("/".join(re.split("[:/]", found)[-2:])))
            for found in address.findall(change.added)
        )

    def _literal(self, text: str) -> str:
        return "\n".join(part for part in self._vocabulary.split(text) if isinstance(part, str))

    def _check_holes(self, change: Change) -> None:
        baseline = self._baseline
        holes = baseline.render.holes.get(change.path, {}) if change.kind == "edit" else {}
        runs_on = any(variable.secret and variable.multiline for variable in baseline.render.variables.values())
        for index, line in holes.items():
            secret = any(map(is_secret, line.values))
            # If the project's line no longer has the template's shape, the secret may be in whatever took its place.
            unplaced = secret and (runs_on or index not in baseline.values.get(change.path, {}))
            for splice in change.splices:
                if splice.start <= index < splice.end or (
                    unplaced and splice.added and index <= splice.start <= index + 1
                ):
                    what = "a secret answer" if secret else "a date or a random value"
                    raise Refused(f"it stands where the template renders {what}; make this edit in the template itself")

    def public_text(self, text: str, holder: str, *, credit: bool) -> str:
        """A reason or a title as it may be published."""
        self._check_text(text, holder)
        for pattern in [] if credit else self._addresses + self._names:
            text = pattern.sub("(this project)", text)
        return text
