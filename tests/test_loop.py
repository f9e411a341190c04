"""Three projects, a template and its maintainer, at random: nothing is lost, leaked, doubled or moved to another scope.

It goes through the API, which is what the command line calls, with real git and real renders.
"""

import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import mdformat
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from kit import Lab

from syncer import git
from syncer.api import Workspace

FILE = "RULES.md"
BASE = "# Rules\n\n## Always\n\n- Read the handoff first.\n\n## Never\n\n- Skip the review of a change.\n"
SCOPES = ["Always", "Never", "On Fridays"]
WORDINGS = [
    "Run the unit tests before every push",
    "Run the linter before every release",
    "Run the unit tests before every release",
    "Push to main",
    "Tag *each* release, and tell everybody who depends on it what has changed since the last one",
    "提交前运行全部测试",
]
REWORDING = " of course"
FORMATTERS = [
    lambda text: mdformat.text(text, options={"wrap": 60}),
    lambda text: re.sub(r"(?m)^- ", "* ", text).replace("*each*", "_each_"),
]
projects, scopes, wordings = st.integers(0, 2), st.sampled_from(SCOPES), st.sampled_from(WORDINGS)
reviews = st.sampled_from(["reword", "merge", "squash", "decline"])


def rules_in(text):
    """Each rule with its heading, read without any of wf-sync's code. A rewording in review is still that rule."""
    found = Counter()
    for section in text.split("\n## ")[1:]:
        heading, _, body = section.partition("\n")
        for item in re.split(r"(?m)^[-*] ", body)[1:]:
            found[heading, " ".join(item.replace("_", "*").split()).replace(REWORDING, "").removesuffix(".")] += 1
    return found


def with_rule(text, scope, wording):
    text += "" if f"## {scope}\n" in text else f"\n## {scope}\n\n"
    bullet = "* " if "\n* " in text else "- "
    return re.sub(rf"(?s)(## {scope}\n\n.*?)(\n## |\Z)", rf"\1{bullet}{wording}.\n\2", text, count=1)


class Loop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.lab = Lab(Path(self.scratch.name))
        self.environment = mock.patch.dict(os.environ, self.lab.env, clear=True)
        self.environment.start()
        self.template = self.lab.template({FILE: BASE})
        first = self.lab.project(self.template.url, "p0")
        self.projects = [first, *(self.lab.clone(first.path, name) for name in ("p1", "p2"))]
        self.own = [set() for _ in self.projects]  # what each wrote, and has not seen the template take
        self.written = set(rules_in(BASE))  # by anybody
        self.public = set(rules_in(BASE))  # what was shared, or written by the maintainer
        self.branches, self.merges = [], []

    def teardown(self):
        self.environment.stop()
        git._program.cache_clear()  # it was found on the lab's PATH
        self.scratch.cleanup()

    def upstream(self):
        return self.template.read(f"template/{FILE}")

    @initialize(number=projects, scope=scopes, wording=wordings, how=reviews)
    def begin(self, number, scope, wording, how):
        """Few random histories would take a rule all the way round."""
        self.write(number, scope, wording, "shared")
        self.review(how)
        self.pull(number)

    @rule(number=projects, scope=scopes, wording=wordings, tag=st.sampled_from(["shared", "shared", "project", None]))
    def write(self, number, scope, wording, tag):
        project, wording = self.projects[number], wording if tag == "shared" else f"{wording} for Brightside"
        if (scope, wording) in rules_in(project.read(FILE)):
            return
        workspace = Workspace(project.path)
        before = {one.change.id for one in workspace.changes()}
        project.write({FILE: with_rule(project.read(FILE), scope, wording)})
        self.own[number].add((scope, wording))
        self.written.add((scope, wording))
        if tag:
            workspace.tag(tag, [one.change.id for one in workspace.changes() if one.change.id not in before])
        if tag == "shared":
            self.public.add((scope, wording))
            self.branches += [sent.branch for sent in workspace.backflow(lambda *_: True).sent]

    @rule(number=projects, formatter=st.sampled_from(FORMATTERS))
    def reformat(self, number, formatter):
        project = self.projects[number]
        before = [(one.change.id, one.tag) for one in Workspace(project.path).changes()]
        project.write({FILE: formatter(project.read(FILE))})
        assert [(one.change.id, one.tag) for one in Workspace(project.path).changes()] == before

    @precondition(lambda self: self.branches)
    @rule(how=reviews)
    def review(self, how):
        template, branch, before = self.template, self.branches[0], self.upstream()
        self.branches = [other for other in self.branches if other != branch]
        template.git("fetch", "origin", branch)
        options = ["--no-ff", "--message", "Merge"] if how == "merge" else ["--squash"]
        failed = how == "decline" or template.run("git", "merge", *options, "FETCH_HEAD").returncode
        if failed or max(rules_in(self.upstream()).values()) > 1:
            template.git("reset", "--hard", "origin/main")
            (template.path / ".git/SQUASH_MSG").unlink(missing_ok=True)
            return
        if how == "reword":
            lines = self.upstream().splitlines(keepends=True)
            reworded = (line if line in before else line.replace(".\n", f"{REWORDING}.\n") for line in lines)
            template.write({f"template/{FILE}": "".join(reworded)})
        template.release()
        self.merges.append(before)

    @precondition(lambda self: self.merges)
    @rule()
    def revert(self):
        self.template.release({FILE: self.merges.pop()})

    @rule(scope=scopes, wording=wordings)
    def maintain(self, scope, wording):
        if (scope, wording) not in rules_in(self.upstream()):
            self.public.add((scope, wording))
            self.written.add((scope, wording))
            self.template.release({FILE: with_rule(self.upstream(), scope, wording)})

    @rule(number=projects)
    def pull(self, number):
        project, workspace = self.projects[number], Workspace(self.projects[number].path)
        if workspace.pull().conflicts:
            assert len(self.written) > len(rules_in(BASE)) + 1, "one rule alone has nothing to conflict with"
            workspace.undo()
            return
        upstream = set(rules_in(self.upstream()))
        assert upstream <= set(rules_in(project.read(FILE)))
        self.own[number] -= upstream

    @invariant()
    def nothing_is_lost_doubled_or_moved(self):
        for project, own in zip(self.projects, self.own, strict=True):
            found = rules_in(project.read(FILE))
            assert own <= set(found) <= self.written and max(found.values()) == 1

    @invariant()
    def nothing_leaks(self):
        assert "Brightside" not in self.template.received() and set(rules_in(self.upstream())) <= self.public


TestLoop = Loop.TestCase
TestLoop.settings = settings(
    max_examples=max(12, settings().max_examples // 100),
    stateful_step_count=16,
    suppress_health_check=list(HealthCheck),
)
