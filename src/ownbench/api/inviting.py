"""The links that open the server."""

from collections.abc import Callable

from ownbench.analysis.parts import Part
from ownbench.errors import StoreError
from ownbench.records import Reveal, Round
from ownbench.review.passes import Visitor
from ownbench.store import open_store
from ownbench.suites import Project


class Invitation(Part, frozen=True, kw_only=True):
    round: str
    suite: str
    reviewer: str
    link: str


class Links(Part, frozen=True, kw_only=True):
    owner: str
    guest: str
    reviewers: list[Invitation]
    """Of the rounds that are not revealed yet."""


def links(link: Callable[[Visitor], str]) -> Links:
    with open_store(Project.find().store) as store:
        rounds, revealed = store.journal.all(Round), {each.round for each in store.journal.all(Reveal)}
    reviewers = [
        Invitation(
            round=each.id, suite=each.suite, reviewer=name, link=link(Visitor("reviewer", each.id, seat))
        )
        for each in rounds
        if each.id not in revealed
        for seat, name in enumerate(each.reviewers)
    ]
    return Links(owner=link(Visitor("owner")), guest=link(Visitor("guest")), reviewers=reviewers)


def revoke_links() -> bytes:
    """Every link stops working, on a server that is running too. It returns what signs the new ones."""
    with open_store(Project.find().store, create=True) as store:
        try:
            store.forget_secret()
        except OSError as error:
            problem = f"the links were not revoked ({error.strerror}). Check the folder's permissions."
            raise StoreError(f"{store.folder}: {problem}") from None
        return store.secret()
