"""`check`."""

from pathlib import Path
from typing import Any

import click

from syncer.check import run as checking
from syncer.check.accepted import ABOUT_A_FILE, ABOUT_A_LINE, mark
from syncer.check.finding import Finding, Fixable
from syncer.cli import options, output
from syncer.sync.options import Options


@options.command("wf-sync check\nwf-sync check --fix")
@click.option("--fix", is_flag=True, help="Mend what has one right answer.")
@options.rendering
def check(fix: bool, **choices: Any) -> int:
    """Find what keeps the rules from being read, or from working elsewhere."""
    with output.progress("Checking"):
        report = (checking.fix if fix else checking.check)(Path.cwd(), Options(**choices))
    for one in report.fixed:
        output.say((f"{one.path}:{one.line}: ", "bold"), (f"fixed {one.rule}", "green"))
    for one in report.findings:
        output.say((f"{one.path}:{one.line}: ", "bold"), (f"{one.rule}: ", "red"), one.message)
    if not report.findings:
        output.say("No findings.")
    for reason in report.unchecked:
        output.note(f"The wording of required blocks was not checked. {reason}")
    result = {
        "findings": list(map(_entry, report.findings)),
        "fixed": list(map(_entry, report.fixed)),
        "unchecked": report.unchecked,
    }
    return output.finish(result, _next_step(report, tried=fix), look=bool(report.findings))


def _entry(finding: Finding) -> dict[str, Any]:
    facts = {"rule": finding.rule, "path": finding.path, "line": finding.line, "message": finding.message}
    return facts | {"fixable": isinstance(finding, Fixable)}


def _next_step(report: checking.Report, *, tried: bool) -> str:
    if not tried and (count := sum(isinstance(one, Fixable) for one in report.findings)):
        return f"`wf-sync check --fix` mends {count} of {len(report.findings)}."
    if rule := next((one.rule for one in report.findings if one.rule in (*ABOUT_A_LINE, *ABOUT_A_FILE)), None):
        return f"Mend these, then check again. To accept one, put `{mark(rule)}` on its line."
    if report.findings:
        return "Mend these, then run `wf-sync check` again."
    if report.unchecked:
        return "Run `wf-sync status` once, which fetches the template, then check again."
    return "Review the fixes with `git diff`, and commit them." if report.fixed else "Nothing to do."
