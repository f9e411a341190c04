"""What commands.py times. A case is a name, the Copier command beside it, what to do first, and the arguments.

A hook's last argument is its stdin. A scene has as many memories, claims, notices and closed tasks as changes, and as
long a history in context.md as its largest document.
"""

import json
import os
import re
import time
from datetime import UTC, datetime, timedelta
from functools import partial

RULE = "Read the migration plan aloud before you run it."


def cases(scene):
    for group in (syncing, sharing, memory, authoring, handoffs, parallel_work, tasks):
        yield from group(scene)


def syncing(scene):
    project, then = scene.project, scene.then

    def detached():
        project.write({".copier-answers.yml": None})

    def gone():
        project.replace(".copier-answers.yml", "_commit: v", "_commit: gone")
        # A template with nothing newer than the answers file would be refused as stale.
        os.utime(project.path / ".copier-answers.yml", (time.time() - 3600,) * 2)

    yield "pull, empty cache", "update", then(cold=True), ["pull"]
    yield "pull, after status", "update", then(["status"]), ["pull"]
    yield "pull, up to date", "idle update", then(["pull"], ["pull"]), ["pull"]
    yield "pull, base gone", "update", then(gone, cold=True), ["pull"]
    yield "adopt", "update", then(detached, cold=True), ["adopt", scene.template.url]
    yield "undo", "version", then(["pull"]), ["undo"]
    yield "status, empty cache", "update", then(cold=True), ["status"]
    yield "status", "version", then(["status"]), ["status"]
    yield "diff", "version", then(["diff"]), ["diff"]


def sharing(scene):
    then = scene.then
    scene.reset()
    change = json.loads(scene.wf("diff", "--json"))["changes"][0]["id"]
    yield "tag one change", "version", then(["tag", "project", "."], ["diff"]), ["tag", "shared", change]
    yield "tag all", "version", then(["diff"]), ["tag", "shared", "."]
    yield "backflow of one rule", "update", then(["tag", "shared", change]), ["backflow", "--yes"]
    yield "backflow of all", "update", then(["tag", "shared", "."]), ["backflow", "--yes"]
    yield "share", "update", then(["status"]), ["share", "-m", RULE, "--yes"]
    yield "share --publish", "update", then(["status"]), ["share", "-m", RULE, "--yes", "--publish"]


def memory(scene):
    project, then = scene.project, scene.then

    def edited(name):
        """With a rule that no earlier run has seen."""
        return lambda: project.write({name: scene.with_a_rule(project.read(name), "first")})

    def remembered():
        folder = f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.path))}/memory"
        notes = (f"---\ntype: feedback\n---\nAlways {scene.rule()[2:]}" for _ in range(scene.size.changes))
        scene.lab.home.write({f"{folder}/n{number}.md": note for number, note in enumerate(notes)})

    scene.reset()
    query = " ".join(project.read("CLAUDE.md").split("\n")[5].split()[1:8])
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(project.path), "prompt": query})
    started = (["status"], ["recall", query], ["hook", "start"], ["hook", "start"])
    yield "check", "version", then(["check"]), ["check"]
    yield "check, small one edited", "version", then(["check"], edited("docs/d0.md")), ["check"]
    yield "check, largest edited", "version", then(["check"], edited("CLAUDE.md")), ["check"]
    yield "recall, empty cache", "update", then(cold=True), ["recall", query]
    yield "recall", "version", then(["status"], ["recall", query]), ["recall", query]
    yield "lessons", "version", then(["recall", query], remembered), ["lessons"]
    yield "hook prompt", "version", then(["recall", query]), ["hook", "prompt", event]
    yield "hook start", "version", then(*started), ["hook", "start", event]
    yield "hook prompt, automatic", "version", then(["pull", "--auto"], *started), ["hook", "prompt", event]
    yield "hook start, automatic", "version", then(["pull", "--auto"], *started), ["hook", "start", event]
    # This template has nothing to install, so it is read and then the bundled one is taken.
    yield "install", "update", then(["status"]), ["install"]
    yield "install, up to date", "version", then(["install"]), ["install"]
    yield "install --uninstall", "version", then(["install"]), ["install", "--uninstall"]


def authoring(scene):
    then, new = scene.then, str(scene.lab.path / "scratch/rules")

    def in_a_clone():
        scene.workplace = scene.lab.clone(scene.template.url, new)

    def edited():
        scene.workplace.commit({"template/docs/d0.md.jinja": scene.document(2_500)})

    def made_by_an_older_release():
        """Which had no last rule in any document."""
        rules = scene.lab.inside(new)
        record = json.loads(rules.read(".wf-sync-bundled.json"))
        sources = record["sources"].items()
        older = {path: re.sub(r"(?s)(.*)\n- [^\n]*", r"\1", text, count=1) for path, text in sources if ".md" in path}
        record["sources"] |= older
        rules.commit(older | {".wf-sync-bundled.json": json.dumps(record)})

    proposed = then(["share", "-m", RULE, "--yes"], in_a_clone)
    outdated = then(["template", "new", new], made_by_an_older_release)
    yield "template new", "version", then(), ["template", "new", new]
    yield "template new --from", "update", then(["status"]), ["template", "new", new, "--from", "."]
    yield "template accept --all", "update", proposed, ["template", "accept", "--all"]
    yield "template release", "update", then(in_a_clone, edited), ["template", "release"]
    yield "template upgrade", "update", outdated, ["template", "upgrade", new]


def handoffs(scene):
    project, then, notes = scene.project, scene.then, scene.lab.path / "notes.md"
    hand_off = ["handoff", "--role", "overseer", "--file", str(notes)]

    def with_history():
        times = (datetime(2026, 1, 1) + timedelta(hours=n) for n in range(scene.size.document_bytes // 500))
        body = "".join(scene.rule() for _ in range(6))
        history = "".join(f"\n## [{at:%Y-%m-%d %H:%M} +00:00] worker: step\n\n{body}" for at in times)
        project.commit({"context.md": f"# State\n{history}"})
        project.git("push", "origin", "main")
        notes.write_text(scene.rule())

    def from_elsewhere():
        entry = f"\n## [2027-01-01 00:00 +00:00] overseer: next\n\n{scene.rule()}"
        project.commit({"context.md": project.read("context.md") + entry})
        project.git("push", "origin", "main")
        project.git("reset", "--hard", "HEAD^")

    yield "handoff", "version", then(with_history, ["pickup"]), hand_off
    yield "pickup", "version", then(with_history, ["pickup"], from_elsewhere), ["pickup"]
    yield "name", "version", then(), ["name", "worker"]


def parallel_work(scene):
    then, now = scene.then, datetime.now(UTC)

    def claim(number):
        terms = {"holder": f"session-{number % 7}", "machine": "desk", "branch": "main"}
        return {"path": f"code/f{number}.py", **terms, "since": now, "expires": now + timedelta(days=1)}

    def notice(number):
        parts = {part: scene.rule()[2:-1] for part in ("changed", "impact", "action", "why", "tradeoff")}
        head = {"id": f"{number:08x}", "sender": "api", "to": f"session-{number % 7}", "level": "ACTION"}
        return {**head, **parts, "touches": "", "sent": now, "updated": now}

    def store(kind, record):
        data = json.dumps({"format": 1, kind: [*map(record, range(scene.size.changes))]}, default=datetime.isoformat)
        commit = f"commit refs/wf-sync/{kind}\ncommitter T <t@example.invalid> 0 +0000\ndata 0\n"
        stream = f"{commit}M 644 inline records.json\ndata {len(data)}\n{data}\n"
        scene.lab.inside("origin.git").run("git", "fast-import", "--quiet", stdin=stream).check_returncode()

    claimed = then(partial(store, "claims", claim), ["claims"])
    notified = then(partial(store, "notices", notice), ["inbox", "--as", "api"])
    parts = ["--changed", "Orders come in pages", "--impact", "Exports stop early", "--action", "Follow the cursor"]
    yield "claim", "version", claimed, ["claim", "docs", "--as", "session-0"]
    yield "release", "version", claimed, ["release", "code/f0.py", "--as", "session-0"]
    yield "claims", "version", claimed, ["claims"]
    yield "notify", "version", notified, ["notify", "--as", "api", "--to", "web", "--level", "ACTION", *parts]
    yield "inbox", "version", notified, ["inbox", "--as", "session-0"]
    yield "ack", "version", notified, ["ack", "00000000"]


def tasks(scene):
    project, then = scene.project, scene.then
    review = ["task", "review", "--cli", "claude"]

    def earlier_tasks():
        names = ("closed.md", "EXECUTE/001/task.md", "EXECUTE/001/result.md")
        project.write({f".workflow/tasks/t{n}/{name}": "Done.\n" for n in range(scene.size.changes) for name in names})

    def result():
        project.write({".workflow/tasks/login/PRD/001/result.md": scene.document(2_500)})

    def reviewers():
        for name in ("codex", "gemini"):
            scene.lab.write({f"bin/{name}": "#!/bin/sh\ncat >/dev/null\necho The gate should pass.\n"})
            (scene.lab.path / "bin" / name).chmod(0o755)

    ready = (earlier_tasks, reviewers, ["task", "new", "login"], result)
    yield "task new", "version", then(earlier_tasks), ["task", "new", "login"]
    yield "task status", "version", then(*ready, review), ["task", "status"]
    yield "task review", "version", then(*ready), review
    yield "task pass", "version", then(*ready, review), ["task", "pass"]
    yield "task reject", "version", then(*ready, review), ["task", "reject", "--why", "Expired links"]
    yield "task close", "version", then(*ready), ["task", "close", "--abandon"]
