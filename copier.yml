# docs/templates.md explains the layout.
_subdirectory: "template/{{ language }}"

# A line that holds only a Jinja tag leaves no blank line behind.
_envops:
  trim_blocks: true

# These belong to the project from the moment they are created.
_skip_if_exists:
  - context.md
  - .workflow/REPO.md

# The files that some answers leave out. Optional protocols have their condition in their name instead.
_exclude:
  - |
    {% if not roles %}
    /WORKFLOW.md
    /CROSS-MACHINE.md
    /PARALLEL-WORK.md
    /context.md
    /.claude/agents/critic.md
    /.claude/commands/as-overseer.md
    /.claude/commands/as-worker.md
    {% endif %}
    {% if "claude" not in agents %}
    /.claude
    /CLAUDE.md
    {% endif %}
    {% if "codex" not in agents %}
    /.codex
    /AGENTS.md
    {% endif %}
    {% if "gemini" not in agents %}
    /.gemini
    /GEMINI.md
    {% endif %}
    {% if "codex" not in agents and "gemini" not in agents %}
    /.agents
    {% endif %}
    !/{{ home }}

_message_before_copy: |
  Does this project already have its own CLAUDE.md, AGENTS.md or other rule files?
  Copier can only overwrite or skip them. Stop here and run `wf-sync adopt TEMPLATE`,
  with this template's address: it keeps every line that you wrote.

  项目里已经有手写的 CLAUDE.md、AGENTS.md 等规则文件？Copier 只能覆盖或跳过它们。
  请先退出，改用 `wf-sync adopt TEMPLATE`（TEMPLATE 填本模板的地址），原有内容一行不丢。

_message_after_copy: |
  {% if not roles and language == "zh" %}
  规则文件已就绪，请提交。以后用 `wf-sync pull` 获取模板更新。
  {% elif not roles %}
  The rule files are in place: commit them. Later, `wf-sync pull` brings in the template's updates.
  {% elif language == "zh" %}
  规则文件已就绪。下一步：在 context.md 里写下项目目标，提交全部文件，
  然后在 Claude Code 里输入 /as-overseer。以后用 `wf-sync pull` 获取模板更新。
  {% else %}
  The rule files are in place. Next: write the project's goal in context.md, commit everything,
  and type /as-overseer in Claude Code. Later, `wf-sync pull` brings in the template's updates.
  {% endif %}

project_name:
  type: str
  help: Project name / 项目名称
  default: "{{ _folder_name }}"

language:
  type: str
  help: Language of the documents / 文档语言
  choices: [en, zh]
  default: en

agents:
  type: str
  help: Which agent CLIs work here? / 使用哪些 Agent？
  multiselect: true
  choices: [claude, codex, gemini]
  default: [claude, codex, gemini]

home:
  type: str
  help: Which file holds the rules? Most other agents load only AGENTS.md / 规则写在哪个文件里？其他 Agent 大多只读 AGENTS.md
  choices: [CLAUDE.md, AGENTS.md]
  default: "{{ 'CLAUDE.md' if 'claude' in agents else 'AGENTS.md' }}"

# Adoption gives this answer for files that have rules of their own. A new project has none, and is not asked.
rules_also_in:
  type: str
  help: Which other files hold the rules in full? / 还有哪些文件也写入完整的规则？
  multiselect: true
  choices: [AGENTS.md, GEMINI.md]
  default: []
  when: "{{ rules_also_in | default([]) | length > 0 }}"

topics:
  type: yaml
  help: Topics whose rules apply here, such as [python, web] / 适用哪些主题的规则？例如 [python, web]
  default: []
  # A topic becomes part of a path.
  validator: >-
    {% if topics is string or topics is mapping or topics is not sequence or topics | reject("string") | list
    or topics | map("regex_search", "^\\w[\\w+-]*\\Z") | reject | list %}
    Give a list such as [python, web]. A name holds only letters, digits, _, + and -.
    {% endif %}

roles:
  type: bool
  help: Divide the work between an overseer and a worker? / 是否采用统筹者与执行者的分工？
  default: true

cross_machine:
  type: bool
  help: Will work be handed over between machines? / 是否需要跨机器交接？
  when: "{{ roles }}"
  default: "{{ roles }}"

parallel_work:
  type: bool
  help: Will several agent sessions work at the same time? / 是否会有多个会话同时工作？
  when: "{{ roles }}"
  default: "{{ roles }}"

gates:
  type: bool
  help: Add stage gates with red/blue review by other CLIs? / 是否启用阶段关卡和红蓝评审？
  default: false

scheduled_update:
  type: bool
  help: Add a GitHub Actions workflow that proposes template updates weekly? / 是否用 GitHub Actions 每周提交模板更新？
  default: false
