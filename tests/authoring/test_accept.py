"""`template accept`, and the merge of sources under it."""

import pytest
from jinja2 import Environment
from kit import CLASHING, GUIDE, REWORDED, add_after

from syncer.authoring.source_merge import merge_source

RULES = ("Quarantine every flaky walrus.", "Seed the dice.")


def propose(lab, url, name, text, **env):
    project = lab.project(url, name).with_env(**env)
    project.write({"GUIDE.md": text})
    project.wf("tag", "shared", "GUIDE.md", "--why", "It kept going wrong")
    return project, project.json("backflow", "--yes")["branch"]


def results(template, *arguments, exit=0):
    return {
        one["branch"]: one["result"] for one in template.json("template", "accept", *arguments, exit=exit)["proposals"]
    }


def test_two_additions_to_one_list_are_merged_and_come_back_once_even_if_reworded(lab):
    template = lab.template(
        {"GUIDE.md.jinja": add_after(GUIDE, "a push.", "{% if false %}", "- Never.", "{% endif %}")}
    )
    texts = (add_after(GUIDE, "fixing it.", f"- {rule}").replace("push.\n", "push.\n\n") for rule in RULES)
    sent = [propose(lab, template.url, f"project{number}", text) for number, text in enumerate(texts)]
    branches, before = [branch for _, branch in sent], template.git("rev-parse", "HEAD")
    assert results(template) == dict.fromkeys(branches, "waiting") and template.git("rev-parse", "HEAD") == before
    assert f"+- {RULES[0]}" in template.wf("template", "accept").stdout
    template.write({"notes.txt": "Unfinished\n"})
    assert results(template, "--all") == dict.fromkeys(branches, "merged") and results(template) == {}
    assert template.git("status", "--porcelain") == "?? notes.txt\n"
    assert template.git("ls-remote", "origin", "main").startswith(before.strip())
    template.replace("template/GUIDE.md.jinja", "every flaky walrus", "every flaky walrus at once")
    template.release()
    for project, _ in sent:
        project.pull()
        assert [project.read("GUIDE.md").count(word) for word in ("walrus", "dice")] == [1, 1]
        assert project.changes() == []


def test_a_conflict_stops_no_other_and_leaves_no_marker(lab, template):
    texts = (REWORDED, CLASHING, add_after(GUIDE, "a push.", f"- {RULES[0]}"))
    first, clashing, other = (propose(lab, template.url, f"project{n}", text)[1] for n, text in enumerate(texts))
    assert "no proposal" in template.wf("template", "accept", first, "wf-sync/unknown", exit=2).stderr
    template.write({"template/GUIDE.md": GUIDE + "Unfinished\n"})
    before = template.git("rev-parse", "HEAD")
    template.wf("template", "accept", first, exit=2)
    assert template.git("rev-parse", "HEAD") == before and "Unfinished" in template.read("template/GUIDE.md")
    template.git("checkout", "--", ".")
    assert results(template, first, clashing, other, exit=1) == {first: "merged", clashing: "conflict", other: "merged"}
    assert template.read("template/GUIDE.md") == add_after(REWORDED, "a push.", f"- {RULES[0]}")
    assert results(template) == {clashing: "waiting"}


def test_a_clone_that_is_behind_catches_up_and_sees_what_was_squashed(lab, template):
    clone = lab.clone(template.url, "clone")
    squashed, waiting = (
        propose(lab, template.url, f"project{n}", add_after(GUIDE, "a push.", f"- {rule}"))[1]
        for n, rule in enumerate(RULES)
    )
    template.merge_as(squashed, {"GUIDE.md": add_after(GUIDE, "a push.", "- Fence walruses in.")})
    assert results(clone, "--all") == {waiting: "merged"}
    assert clone.read("template/GUIDE.md") == add_after(GUIDE, "a push.", "- Fence walruses in.", f"- {RULES[1]}")
    clone.git("push")


def test_a_request_that_was_closed_on_the_forge_is_left_out(lab, template, gitea):
    owner = gitea.user()
    repository = owner.repository("rules", template)
    _, branch = propose(lab, repository.url, "project", REWORDED, **owner.env)
    clone = lab.clone(repository.url, "clone").with_env(**owner.env)
    assert results(clone) == {branch: "waiting"}
    repository.close(1)
    assert results(clone, "--all") == {} and results(clone, branch) == {branch: "merged"}


def test_a_request_from_a_fork_is_listed_and_merged_only_by_its_name(lab, template, gitea):
    owner, stranger = gitea.user(), gitea.user()
    repository = owner.repository("rules", template)
    project = lab.project(repository.url).with_env(**stranger.env)
    project.write({"GUIDE.md": REWORDED})
    sent = project.json("share", "GUIDE.md", "--yes", "--fork")
    name, clone = f"{stranger.name}:{sent['branch']}", lab.clone(repository.url, "clone")
    assert results(clone) == {name: "waiting"}
    unmerged = clone.json("template", "accept", "--all")
    assert unmerged["proposals"] == [] and sent["url"] in unmerged["notes"][0]
    assert results(clone.with_env(**owner.env), name) == {name: "merged"} and results(clone) == {}
    repository.push(clone, "main")
    project.pull("--vcs-ref", "main")
    assert project.read("GUIDE.md") == REWORDED and project.changes() == []


def test_without_a_token_it_says_where_a_forks_request_would_be(lab, template, gitea):
    owner = gitea.user()
    repository = owner.repository("rules", template, private=True)
    template.git("remote", "set-url", "origin", repository.url)
    template.git("config", "http.extraHeader", f"Authorization: token {owner.token}")  # good for git alone
    (note,) = template.json("template", "accept")["notes"]
    assert "from a fork" in note and repository.url in note


LIST = "## Rules\n\n- One.\n{% if gates %}\n- Gated.\n{% else %}\n- Free.\n{% endif %}\n- Last.\n"


def merged(base, ours, theirs):
    return merge_source("A.md", base, ours, theirs, Environment())


@pytest.mark.parametrize("anchor", ["One.", "Gated.", "{% else %}", "Free.", "{% endif %}", "Last."])
def test_additions_beside_a_tag_stay_on_their_side_of_it(anchor):
    ours, theirs = (add_after(LIST, anchor, f"- {rule}") for rule in RULES)
    assert merged(LIST, ours, theirs) == add_after(LIST, anchor, *(f"- {rule}" for rule in RULES))


def test_a_rule_never_changes_whom_it_reaches():
    base = "## Rules\n\n- One.\n- Two.\n"
    wrapped = "## Rules\n\n{% if gates %}\n- One.\n- Two.\n{% endif %}\n"
    assert merged(base, wrapped, add_after(base, "One.", "- For all.")) is None
    gated, free = (add_after(LIST, anchor, f"- {RULES[0]}") for anchor in ("Gated.", "Free."))
    assert merged(LIST, gated, free) in (None, add_after(gated, "Free.", f"- {RULES[0]}"))


def test_two_first_rules_share_their_heading():
    ours, theirs = (f"## Learned\n\n- {{# translation owed #}}{rule}\n" for rule in RULES)
    assert merged("", ours, theirs) == ours + theirs.split("\n\n")[1]


def test_two_short_untranslated_rules_are_not_taken_for_one():
    base = "## Learned\n\n- One.\n"
    ours, theirs = (f"- {{# translation owed #}}{rule}\n" for rule in ("Be brief.", "Lock up."))
    assert merged(base, base + ours, base + theirs) == base + ours + theirs
