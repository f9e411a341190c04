"""Sharing through the bundled template's fragments, and into a template's other language."""

import pytest
from kit import CONFIG, GUIDE, add_after

RULE, CHINESE = "Run the formatter before you hand work over.", "交付之前先运行格式化工具。"
MARK = "{# translation owed #}"
ZH_GUIDE = """\
# 指南

## 计划

- 用一句话说明目标。
- 列出不做的事。
- 指出风险最大的一步。

## 测试

- 先复现，再修复。
- 推送前跑完全部测试。

## 发布

- 给版本打标签。
- 通知团队。
"""


@pytest.fixture
def bilingual(lab):
    config = CONFIG.replace("template", '"template/{{ language }}"') + "language: {choices: [en, zh], default: en}\n"
    answers = "{{ _copier_conf.answers_file }}.jinja"
    files = {f"{language}/{answers}": "{{ _copier_answers|to_nice_yaml }}" for language in ("en", "zh")}
    files |= {"en/GUIDE.md": GUIDE, "zh/GUIDE.md": ZH_GUIDE, "en/run.sh": "make\n", "zh/run.sh": "make\n"}
    template = lab.template(files, config)
    return template, lab.project(template.url, "english"), lab.project(template.url, "chinese", language="zh")


def owed(template):
    template.git("pull", "origin", "main")
    done = template.json("template", "release", "--dry-run", "--version", "v9.0.0", "--combinations", "1")
    return sorted(one["path"].removeprefix("template/").removesuffix(".jinja") for one in done["translations_owed"])


def test_learned_rules_and_topics_reach_both_languages_of_the_bundled_template(lab):
    template = lab.our_template()
    one = lab.project(template.url, "kestrel")
    member = lab.project(template.url, "heron", language="zh", home="AGENTS.md", topics="[python]")
    assert "Its topic" in one.wf("share", "-m", RULE, "--for", "kestrel", "--yes", exit=1).stdout
    done = one.wf("share", "-m", "Pin each wheel.", "--for", "python", "--publish", "--yes")
    assert "joins the topic python" in done.stdout and "- python" in one.read(".copier-answers.yml")
    one.wf("share", "-m", RULE, "--translation", CHINESE, "--publish", "--yes")
    one.write({"CLAUDE.md": one.read("CLAUDE.md") + "- Sign every tag.\n"})
    one.wf("share", "CLAUDE.md", "--publish", "--yes")
    learned = f"## Learned rules\n\n- {RULE}\n- Sign every tag.\n\n## Rules for python projects\n\n- Pin each wheel.\n"
    assert learned in one.read("CLAUDE.md") and one.changes() == []
    member.pull()
    learned = f"## 经验规则\n\n- {CHINESE}\n- Sign every tag.\n\n## python 项目的规则\n\n- Pin each wheel.\n"
    assert learned in member.read("AGENTS.md")
    member.pull("--data", "topics=[]")
    assert "wheel" not in member.read("AGENTS.md")
    assert owed(template) == ["fragments/zh/learned.md", "fragments/zh/topics/python.md"]
    assert template.read("template/fragments/zh/learned.md.jinja").endswith(f"- {MARK}Sign every tag.\n")


def test_rules_for_everybody_stay_out_of_a_topic_and_find_their_section_in_chinese(lab):
    template = lab.our_template()
    one = lab.project(template.url, "kestrel", topics="[python]")
    other = lab.project(template.url, "heron", language="zh", home="AGENTS.md")
    one.wf("share", "-m", "Pin each wheel.", "--for", "Python", "--publish", "--yes")
    sections = "## Comments\n\n- Say why.\n\n## Names\n\n- Spell them out.\n\n"
    one.replace("CLAUDE.md", "## Rules for python", f"{sections}## Rules for python")
    assert "does not get" not in one.wf("share", "CLAUDE.md", "--publish", "--yes").stdout
    one.wf("share", "-m", RULE, "--under", "Keeping these rules", "--translation", CHINESE, "--publish", "--yes")
    other.pull()
    upkeep = other.read("AGENTS.md").partition("## 维护这些规则\n")[2]
    assert upkeep.partition("\n## ")[0].endswith(f"- {CHINESE}\n") and sections in upkeep and "wheel" not in upkeep


def test_a_rule_in_several_parts_stays_whole_and_a_new_section_joins_no_required_fragment(lab):
    template = lab.our_template()
    one = lab.project(template.url, "kestrel", roles="false")
    code = "\n\n```sh\nmake {{ target }}\n  && true\n```"
    one.wf("share", "-m", f"Before a push:{code}", "--translation", f"推送之前：{code}", "--publish", "--yes")
    one.wf("share", "-m", "- Never:\n  - Force a push.", "--publish", "--yes")
    one.replace("CLAUDE.md", "<!-- wf:required", "## Comments\n\n- Say why.\n\n<!-- wf:required")
    one.wf("share", "CLAUDE.md", "--publish", "--yes")
    other = lab.project(template.url, "heron", language="zh")
    indented = "\n\n  ```sh\n  make {{ target }}\n    && true\n  ```"
    assert f"- 推送之前：{indented}\n" in other.read("CLAUDE.md") and f"- Before a push:{indented}" in one.read(
        "CLAUDE.md"
    )
    assert other.read("CLAUDE.md").count("Never:") == 1 and "- Never:\n  - Force a push.\n" in other.read("CLAUDE.md")
    assert "Say why" in other.read("CLAUDE.md") and "Say why" not in other.read("AGENTS.md")
    assert "new section" not in one.wf("share", "-m", RULE, "--under", "memory first", "--dry-run").stdout


def test_a_rule_keeps_its_place_in_the_other_language_and_two_debts_do_not_cancel(bilingual):
    template, english, chinese = bilingual
    english.write({"GUIDE.md": add_after(GUIDE, "before fixing it.", f"- {RULE}")})
    english.wf("share", "GUIDE.md", "--publish", "--yes")
    chinese.pull()
    assert chinese.read("GUIDE.md") == add_after(ZH_GUIDE, "再修复。", f"- {RULE}")
    chinese.replace("GUIDE.md", "通知团队。", "当天通知团队。")
    chinese.wf("share", "GUIDE.md", "--publish", "--yes")
    assert owed(template) == ["en/GUIDE.md", "zh/GUIDE.md"]
    assert f"- {MARK}Announce it to the team.\n" in template.read("template/en/GUIDE.md.jinja")
    chinese.replace("GUIDE.md", RULE, CHINESE)
    chinese.wf("share", "GUIDE.md", "--publish", "--yes")
    english.pull()
    assert english.read("GUIDE.md") == add_after(GUIDE, "before fixing it.", f"- {RULE}")
    assert owed(template) == ["en/GUIDE.md"]
    assert "Replace in GUIDE.md: " in template.read("CHANGELOG.md") and "Remove" not in template.read("CHANGELOG.md")
    chinese.replace("GUIDE.md", "当天通知团队。", "发布当天通知团队。")
    chinese.wf("share", "GUIDE.md", "--translation", "Tell the team on the day.", "--publish", "--yes")
    assert owed(template) == [] and "- Tell the team on the day.\n" in template.read("template/en/GUIDE.md.jinja")


def test_new_files_and_scripts_reach_both_languages_and_a_script_owes_nothing(bilingual):
    template, english, chinese = bilingual
    files = {"run.sh": "make\nmake test\n", "lint.sh": "make lint\n", "STYLE.md": "# Style\n\n- Short names.\n"}
    english.write(files)
    english.wf("share", *files, "--publish", "--yes")
    chinese.pull()
    assert {name: chinese.read(name) for name in files} == files
    template.git("pull", "origin", "main")
    template.push({"en/run.sh": "make all\n"})
    assert owed(template) == ["zh/STYLE.md"]


def test_a_loose_rule_is_filed_and_the_debt_is_in_the_language_that_lacks_it(lab):
    template, project = lab.our_template(), lab.inside("kestrel")
    project.git("init")
    project.write({"CLAUDE.md": f"- {CHINESE}\n- 周二才能发布，别的日子一律不行。\n"})
    project.wf("adopt", template.url, "--defaults")
    project.wf("share", project.change(CHINESE)["id"], "--publish", "--yes")
    assert owed(template) == ["fragments/en/learned.md"]
    assert project.read("CLAUDE.md").count(CHINESE) == 1 and f"## 经验规则\n\n- {CHINESE}\n" in project.read(
        "CLAUDE.md"
    )
    project.wf("share", "-m", "Pin each wheel.", "--for", "python", "--publish", "--yes")
    assert owed(template) == ["fragments/en/learned.md", "fragments/zh/topics/python.md"]


def test_a_topic_keeps_one_heading_when_a_rule_brings_its_parent(lab):
    template = lab.our_template()
    project = lab.project(template.url, "kestrel", roles="false")
    project.wf("share", "-m", "Pin each wheel.", "--for", "python", "--publish", "--yes")
    section = "## Errors\n\n- **Catch narrowly** where you can:\n  - Files: OSError\n  - JSON: ValueError\n\n"
    project.replace("CLAUDE.md", "## Rules for python", f"{section}## Rules for python")
    project.wf("share", project.change("OSError")["id"], "--for", "python", "--publish", "--yes")
    template.git("pull", "origin", "main")
    source = template.read("template/fragments/zh/topics/python.md.jinja")
    headings = [line for line in source.splitlines() if line.startswith("#")]
    assert headings == ["## python 项目的规则", "### {# translation owed #}Errors"]
