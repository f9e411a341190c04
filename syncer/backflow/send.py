"""Push a proposal and open its request. The commit is made in the mirror, which has nothing of the project."""

import platform
from dataclasses import dataclass, replace

from syncer.address import local_path
from syncer.backflow.consent import Allowing, RememberedConsent
from syncer.backflow.prepare import Prepared, rebuilt_on
from syncer.backflow.refusal import Refused
from syncer.disk import digest
from syncer.errors import without_credentials
from syncer.forge.author import Author, author_for, author_in
from syncer.forge.publish import Publisher
from syncer.git import Git
from syncer.project.ledger import Proposal
from syncer.proposals.states import BRANCH_PREFIX, advance, is_open
from syncer.sync.incoming import Incoming
from syncer.sync.opening import editing_ledger
from syncer.sync.options import Options
from syncer.trees import tree_with
from syncer.upstream.versions import describe

_WITHOUT_ACCESS = (
    ", or set the forge's token and add --fork, or move to your own fork with `wf-sync pull --template URL`"
)


@dataclass(frozen=True)
class Destination:
    publisher: Publisher
    base: str
    author: Author
    publishing: str = ""  # what else that does, if the commit goes straight onto the base

    @property
    def address(self) -> str:
        return without_credentials(self.publisher.address)

    @property
    def needs_fork(self) -> bool:
        forge = self.publisher.forge
        return bool(forge and not forge.repository.can_push)

    @property
    def visibility(self) -> str:
        if local_path(self.publisher.address):
            return "a repository on this machine"
        from syncer.forge.connect import is_public

        forge = self.publisher.forge
        public = forge.repository.public if forge else is_public(self.publisher.address)
        return {True: "PUBLIC: anybody can read it", False: "private", None: "it may be public"}[public]


@dataclass(frozen=True)
class Sent:
    branch: str
    url: str | None
    next_step: str
    notes: list[str]


def destination_of(prepared: Prepared, allowing: Allowing) -> Destination:
    baseline = prepared.head.baseline
    root, mirror = baseline.project.root, baseline.mirror
    consent = RememberedConsent(root, mirror.url, allowing)
    author = consent.author(author_for(mirror.url, mirror.git), author_in(Git(root)))
    return Destination(Publisher(mirror.url, mirror.git.with_env(**mirror.credentials())), prepared.base, author)


def send(prepared: Prepared, destination: Destination, options: Options) -> Sent:
    """The caller has the user's consent, for a fork too if one is needed."""
    publisher, message = destination.publisher, prepared.message
    if destination.needs_fork:
        publisher.use_fork()
    branch = branch_for(prepared)
    tip = publisher.fetch(branch)
    commit, ours = _commit_for(prepared, destination.author, branch, tip, options)
    if commit != tip:
        publisher.push(branch, commit, replacing=tip, instead=_WITHOUT_ACCESS)
    notes = [] if ours else _withdrawn(prepared, branch)
    proposal = Proposal("", branch, commit=commit if ours else "")
    record_proposal(prepared, proposal)
    opened = publisher.request(branch, destination.base, message.title, message.body)
    if opened.url is None:
        return Sent(branch, None, opened.by_hand, notes)
    record_proposal(prepared, replace(proposal, url=opened.url))
    next_step = "Commit .wf-sync.yml. Once the request is merged and released, `wf-sync pull`."
    return Sent(branch, opened.url, next_step, notes)


def branch_for(prepared: Prepared) -> str:
    """Named for its content and origin, so that a run which died before it could record the branch finds it again."""
    origin = platform.node(), prepared.head.baseline.project.root
    return prepared.branch or BRANCH_PREFIX + digest(origin, sorted(prepared.files.items()))[:10]


def _commit_for(prepared: Prepared, author: Author, branch: str, tip: str | None, options: Options) -> tuple[str, bool]:
    """The branch's new tip, and whether the branch holds nothing but our one commit and may be rewritten."""
    head, baseline, message = prepared.head.version.commit, prepared.head.baseline, prepared.message.commit
    git = baseline.mirror.git
    recorded = {sent.id: sent for sent in baseline.project.ledger.proposals() if sent.branch == branch}
    tree = tree_with(git, head, prepared.files)
    if tip and git.text("log", "-1", "--format=%T %P", tip) == f"{tree} {head}":
        return tip, True
    if tip is None or tip in {sent.commit for sent in recorded.values()}:
        return author.commit(git, tree, [head], message), True
    for one in prepared.going:
        if one.edited and one.change.id in recorded:
            one.refuse(Refused("others have committed to the open proposal since, so reword it there"))
    fresh = [one for one in prepared.going if one.change.id not in recorded]
    files = rebuilt_on(Incoming.of(baseline, describe(baseline.mirror, tip), options), fresh) if fresh else {}
    return (author.commit(git, tree_with(git, tip, files), [tip], message) if files else tip), False


def _withdrawn(prepared: Prepared, branch: str) -> list[str]:
    wanted = {one.change.id for one in prepared.candidates}
    sent = prepared.head.baseline.project.ledger.proposals()
    gone = [one.id for one in sent if one.branch == branch and is_open(one) and one.id not in wanted]
    if not gone:
        return []
    return [
        f"{', '.join(gone)} is no longer shared as it was sent, but stays on {branch}: others have committed there, "
        "and that is never overwritten. Take it out there."
    ]


def record_proposal(prepared: Prepared, sent: Proposal) -> None:
    baseline = prepared.head.baseline
    template = baseline.answers.file if baseline.others else ""
    with editing_ledger([baseline]) as ledger:
        earlier = [proposal for proposal in ledger.proposals() if proposal.branch == sent.branch and is_open(proposal)]
        url = sent.url or next((proposal.url for proposal in earlier if proposal.url), "")
        going = {one.change.id for one in prepared.going}
        for proposal in earlier if sent.commit else ():  # the branch was rebuilt without these
            if proposal.id not in going:
                advance(ledger, proposal.id, "taken off")
        for one in (one for one in prepared.going if ledger.tagged(one.change.id)):  # a page is no change
            ledger.set_proposal(replace(sent, id=one.change.id, url=url, template=template))
