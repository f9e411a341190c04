"""Telling a review from an error, in what an agent CLI printed."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

SILENT = "printed nothing"
_LONGEST_ERROR = 2000
_SHOWN = 200
_COLOURS = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_GREETING = re.compile(r"\A(?:Loaded cached credentials|Data collection is disabled)\.\s*")  # Gemini's, on stdout
_LIMITS = (
    r"(?:you(?:['’]ve| have)? )?hit your [\w -]{0,30}(?:limit|spend cap)",
    r"(?:claude(?: ai)? )?(?:usage|rate)[ _]limit(?: reached| exceeded|ed|_error)?",
    r"quota exceeded",
    r"(?:(?:you(?:['’]re| are)|your \w{1,20} is) )?out of credits",
    r"spend cap(?: reached| exceeded)?",
    r"(?:(?:the )?selected )?model is at capacity",
    r"exceeded retry limit, last status: 429",
    r"(?:you(?:['’]ve| have) )?exhausted your capacity on this model",
    r"(?:429 )?RESOURCE_EXHAUSTED",
    r"no capacity available",
    r"429 too many requests",
    r"credit balance is too low",
)
_LIMIT = re.compile("|".join(_LIMITS), re.IGNORECASE)
# An error *is* one of these sentences, or is labelled as one. A review only mentions them, inside its own sentences.
_ERROR_LINE = re.compile(
    r"(?:[■✕✖⚠] {0,3}|\[[\d:TZ .-]{8,30}\] )?(?:"
    r"\[?API Error\b ?[:(]|error when talking to |execution error$|.{0,60}· please run /login"
    rf"|(?-i:ERROR|stream error): .{{0,200}}(?:{_LIMIT.pattern})"
    rf"|(?:(?:\w{{0,30}}error|status): )?(?:{_LIMIT.pattern})"
    r"(?:$|[.!|]| ?[·∙(]| for (?:model|quota|metric)| too many| set (?:by|in) |, request)"
    r")",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Answer:
    """A review, or why there is none."""

    review: str = ""
    failure: str = ""


def judge(status: int, stdout: str, stderr: str) -> Answer:
    """Exit status and stdout decide. Stderr only explains a failure, as it also tells of retries that succeeded."""
    text, flagged = _unwrap(_GREETING.sub("", _COLOURS.sub("", stdout).strip()))
    if text and not status and not flagged and not _is_error_text(text):
        return Answer(review=text)
    said = [line.strip() for line in f"{text}\n{_COLOURS.sub('', stderr)}".split("\n") if line.strip()]
    # A CLI may echo the prompt on stderr, so its last words count before its first.
    if limit := next(filter(None, map(_LIMIT.search, said[:5] + said[:-21:-1])), None):
        return Answer(failure=f"is rate-limited or out of quota ({limit[0]})")
    if not text and not status and not flagged:
        return Answer(failure=SILENT)
    return Answer(failure=f"failed with exit status {status}{_detail(said[0 if text else -1]) if said else ''}")


def _detail(line: str) -> str:
    from syncer.hazards.scan import secrets

    return "" if secrets(line) else f" ({line[:_SHOWN]})"


def _unwrap(stdout: str) -> tuple[str, bool]:
    """The text inside Claude's or Gemini's JSON, and whether that marks it as an error. Plain text stays as it is."""
    start = stdout.find("\n{", 0, _LONGEST_ERROR) + 1 if not stdout.startswith(("{", "[")) else 0
    if stdout.startswith('{"type"'):  # one event a line, of which the last tells how the run ended
        start = stdout.rfind('\n{"type"') + 1
    with suppress(ValueError, RecursionError):
        data = json.loads(stdout[start:])
        data = data[-1] if isinstance(data, list) and data else data  # Claude, when set to be verbose
        keys = {"is_error", "stats"} | ({"result", "response", "error"} if stdout.startswith(("{", "[")) else set())
        if isinstance(data, dict) and data.keys() & keys:
            error = data.get("error")
            text = error or data.get("result") or data.get("response") or ""
            return str(text).strip(), bool(error or data.get("is_error"))
    return stdout, False


def _is_error_text(text: str) -> bool:
    """For a CLI that exits 0 on an error. An error is short, with at most two lines of noise before it."""
    if len(text) > _LONGEST_ERROR:
        return False
    said = [line.strip() for line in text.split("\n") if line.strip()]
    return any(map(_ERROR_LINE.match, said if len(said) <= 3 else said[:1]))
