"""What must not leave the project, in a change, a reason or a title."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property

from syncer.address import parse_remote
from syncer.backflow.consent import Allowing, RememberedConsent
from syncer.backflow.generalise import Vocabulary
from syncer.backflow.refusal import Refused
from syncer.changes.change import Change
from syncer.changes.names import name_pattern
from syncer.git import Git
from syncer.hazards.addresses import private_addresses
from syncer.hazards.labelled import passwords_in_columns
from syncer.hazards.scan import hidden_text, home_paths
from syncer.hazards.secrets import find_secrets
from syncer.sync.baseline import Baseline
from syncer.sync.identity import PrivateName, private_names, remote_addresses
from syncer.text import decode, readable, why_not_text
from syncer.upstream.holes import STAND_IN, is_secret, values_from

_SHORTEST_SECRET = 4
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class Guard:
    """`in_template` tells whether the template's own sources have a text, which is then no news to it."""

    def __init__(
        self, baseline: Baseline, vocabulary: Vocabulary, in_template: Callable[[str], bool], allowing: Allowing
    ) -> None:
        self._baseline, self._vocabulary, self._in_template = baseline, vocabulary, in_template
        self._consent = RememberedConsent(baseline.project.root, baseline.mirror.url, allowing)
        self._secret_rows: dict[str, set[str]] = {}

    @cached_property
    def _own_addresses(self) -> list[re.Pattern[str]]:
        """The project's folder and its remotes' `owner/name`, each with the host or folders before it."""
        root = self._baseline.project.root
        urls = remote_addresses(root)
        remotes = [remote.path if (remote := parse_remote(url)) else url.removesuffix(".git") for url in urls]
        own = {text for text in (str(root), root.as_posix(), *remotes) if len(text) > 3}
        before = r"(?<![\w@.:/-])(?:[\w@.:/-]{1,200}[:/])?"
        return [re.compile(rf"(?i){before}{re.escape(text)}(?!\w)") for text in own if not self._in_template(text)]

    @cached_property
    def _names(self) -> dict[PrivateName, re.Pattern[str]]:
        return {name: name_pattern(name.text) for name in private_names(self._baseline)}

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

    def _refuse_hazards(self, text: str, holder: str, old: str = "") -> None:
        """What no consent passes. `old` is the template's text that this one replaces."""
        if any(value in text for value in self._secret_values):
            raise Refused(f"{holder} holds the value of a secret answer; take it out")
        for secret in find_secrets(text):
            value = text[secret.start : secret.end]
            if text.count(value) > old.count(value):
                raise Refused(
                    f"{holder} holds what looks like a secret ({secret.what}); say where it is kept instead, or write "
                    "a placeholder such as <password>"
                )
        had = set(old.splitlines())
        fresh = "".join(f"{line}\n" for line in text.split("\n") if line not in had)
        for hazard in home_paths(fresh):
            raise Refused(f"{holder} holds {hazard.what}; make it relative, or start it with ~/")
        for hazard in hidden_text(fresh):
            raise Refused(f"{holder} holds hidden Unicode ({hazard.what}); take it out")
        if _NOT_UTF8.search(fresh):
            raise Refused(f"{holder} holds bytes that are not UTF-8; save it as UTF-8")

    def check_change(self, change: Change, data: bytes | None = None) -> None:
        """`data` is the content of a file that is not text."""
        self._check_holes(change)
        if data is not None and why_not_text(data) != "binary":
            raise Refused("the file is neither UTF-8 text nor binary; save it as UTF-8")
        strings = "\n".join(found.decode() for found in re.findall(rb"[ -~]{6,}", (data or b"").replace(b"\0", b"")))
        text = f"{change.path}\n{change.added}" if change.kind == "new" else change.added
        text += f"\n{strings}"
        self._refuse_hazards(text, "it", change.removed)
        self._refuse_secret_rows(change)
        _hold(self._held_in(text, change.removed), "it")

    def check_text(self, text: str, holder: str) -> None:
        """Other words that go into the template's sources."""
        self._refuse_hazards(text, holder)
        _hold(self._held_in(text, ""), holder)

    def without_variables(self) -> "Guard":
        """For text that is not rendered, where an answer's value would stand as it is."""
        guard = copy(self)
        guard._vocabulary = Vocabulary([])
        return guard

    def _held_in(self, text: str, old: str) -> dict[str, str]:
        """The names and addresses that would be sent as they stand, each with what it is."""
        held = self._held_addresses(text, old, self._literal)
        own = list(self._own_addresses_in(text, old))
        for address in own:
            held |= self._unless_allowed(address, "this project's address")
        new = self._literal(text)
        for address in (*own, *private_addresses(text)):  # consent to an address covers a name inside it
            new = new.replace(self._literal(address) or address, " ")
        for name, pattern in self._names.items():
            if len(found := pattern.findall(new)) > len(pattern.findall(self._literal(old))):
                held |= self._unless_allowed(name.text, name.what, found)
        return held

    def _refuse_secret_rows(self, change: Change) -> None:
        """Only the table's head may tell that a row holds a password."""
        if "|" not in change.added:
            return
        if change.path not in self._secret_rows:
            file = self._baseline.draft.read(self._baseline.places.get(change.path, change.path))
            text = readable(file.data) if file else ""
            rows = {text[text.rfind("\n", 0, end) + 1 : end] for _, end in passwords_in_columns(text)}
            self._secret_rows[change.path] = rows
        if any(row in change.added and row not in change.removed for row in self._secret_rows[change.path]):
            raise Refused("it holds what looks like a secret (a password); say where it is kept instead")

    def _held_addresses(self, text: str, old: str, as_sent: Callable[[str], str]) -> dict[str, str]:
        held: dict[str, str] = {}
        for address, what in private_addresses(text).items():
            if as_sent(address) and address not in old and not self._in_template(address):
                held |= self._unless_allowed(address, what)
        return held

    def _own_addresses_in(self, text: str, old: str) -> Iterator[str]:
        """Those of which a part, such as the owner, would still stand there once answers are variables."""
        for pattern in self._own_addresses:
            if len(found := pattern.findall(text)) > len(pattern.findall(old)):
                tails = {address: "/".join(re.split("[:/]", address)[-2:]) for address in found}
                yield from (address for address, tail in tails.items() if re.search(r"\w", self._literal(tail)))

    def _unless_allowed(self, word: str, what: str, spellings: Sequence[str] = ()) -> dict[str, str]:
        return {} if self._consent.allows(word, what, spellings) else {word: what}

    def _literal(self, text: str) -> str:
        return "\n".join(part for part in self._vocabulary.split(text) if isinstance(part, str))

    def _check_holes(self, change: Change) -> None:
        baseline = self._baseline
        holes = baseline.render.holes.get(change.path, {}) if change.kind in ("edit", "rewritten") else {}
        runs_on = any(variable.secret and variable.multiline for variable in baseline.render.variables.values())
        for index, line in holes.items():
            secret = any(map(is_secret, line.values))
            # If the project's line no longer has the template's shape, the secret may be in whatever took its place.
            unplaced = secret and (runs_on or index not in baseline.values.get(change.path, {}))
            place = change.base_lines
            if index in place or (unplaced and change.added and index <= place.start <= index + 1):
                what = "a secret answer" if secret else "a date or a random value"
                raise Refused(f"it stands where the template renders {what}; make this edit in the template itself")

    def public_text(self, text: str, holder: str, *, credit: bool) -> str:
        """A reason or a title as it may be published."""
        self._refuse_hazards(text, holder)
        names = [pattern for name, pattern in self._names.items() if not self._consent.has_allowed(name.text)]
        for pattern in [] if credit else self._own_addresses:
            text = pattern.sub("(this project)", text)
        _hold(self._held_addresses(text, "", str), holder)
        for pattern in [] if credit else names:
            text = pattern.sub("(this project)", text)
        return text


def _hold(held: dict[str, str], holder: str) -> None:
    if held:
        found = " and ".join(f"{word} ({what})" for word, what in held.items())
        options = " ".join(f'--allow "{word}"' if " " in word else f"--allow {word}" for word in held)
        raise Refused(f"{holder} holds {found}; reword it, or send it with `{options}`")
