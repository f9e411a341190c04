"""Who commits on a machine where git has no name set, as on a CI runner."""

from syncer.git import Git

_STAND_IN = {"NAME": "wf-sync", "EMAIL": "wf-sync@users.noreply.invalid"}


def with_identity(git: Git) -> Git:
    """Git with the user's own identity if there is one, else with wf-sync's."""
    missing = [role for role in ("AUTHOR", "COMMITTER") if git.maybe("var", f"GIT_{role}_IDENT") is None]
    return git.with_env(**{f"GIT_{role}_{key}": value for role in missing for key, value in _STAND_IN.items()})
