"""`share --page`."""

import pytest
from kit import ANSWERS_SOURCE, GUIDE

PAGE = "# Builds hang behind a proxy\n\nThe installer prints `ETIMEDOUT` for {{ manifest }}.\n"


def test_a_page_is_found_and_not_copied_and_replaces_only_its_own_earlier_version(lab, template, project):
    def publish(text):
        lab.write({"Proxy Notes.md": text})
        project.wf("share", "--page", "../Proxy Notes.md", "--publish", "--yes")
        template.git("pull", "origin", "main")
        return {name: data.decode() for name, data in template.files().items() if name.startswith("lessons/")}

    private = "\n<!-- wf:project -->\nAsk Mira.\n<!-- /wf:project -->\n"
    assert publish((PAGE + private).replace("\n", "\r\n")) == {"lessons/proxy-notes.md": PAGE}
    assert "- Add the page: Builds hang behind a proxy" in template.read("CHANGELOG.md")
    publish(f"{PAGE}More.\n")
    assert publish("# Another\n") == {
        "lessons/proxy-notes.md": f"{PAGE}More.\n",
        "lessons/proxy-notes-2.md": "# Another\n",
    }
    assert not any(b"ETIMEDOUT" in data for data in project.files().values())
    assert project.json("recall", "ETIMEDOUT")["hits"][0]["origin"] == "page"


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("page.md", "Use ghp_" + "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh4Jk0LmNbVc\n", ""),
        ("page.md", "It hung in harbour-log.\n", ""),
        ("harbour-log.md", PAGE, ""),
        ("page.md", PAGE, "Seen on 10.4.7.21"),
    ],
)
def test_a_page_passes_the_guards(template, project, name, text, why):
    project.write({name: text})
    received = template.received()
    assert project.json("share", "--page", name, "--why", why, "--yes", exit=1)["changes"][0]["result"] == "refused"
    assert template.received() == received


def test_a_file_that_is_the_projects_own_is_no_page(project):
    project.write({"notes/page.md": PAGE})
    project.wf("tag", "project", "--always", "notes/")
    assert "tagged project" in project.wf("share", "--page", "notes/page.md", "--yes", exit=2).stderr


@pytest.mark.parametrize("config", ["", "_exclude: [copier.yml, .git]\n", "_exclude:\n- copier.yml\n- .git\n"])
def test_a_template_with_no_subdirectory_hands_no_page_to_projects(lab, config):
    template = lab.template({}, f"project_name: harbour-log\n{config}")
    template.git("rm", "-r", "template")
    template.write(ANSWERS_SOURCE | {"GUIDE.md": GUIDE})
    template.release()
    project = lab.project(template.url)
    lab.write({"page.md": PAGE})
    project.wf("share", "--page", "../page.md", "--publish", "--yes")
    assert "ETIMEDOUT" in template.received()
    assert sorted(lab.project(template.url, "fresh").files()) == [".copier-answers.yml", "GUIDE.md"]
