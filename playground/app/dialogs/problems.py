"""Every fix for the selection and every diagnostic of the workspace, in one list."""

from collections.abc import Callable, Sequence

from engine.analysis import check_workspace, fixes_of
from engine.model import Diagnostic, Fix, by_severity
from engine.render import Line, diagnostic_row, fix_line
from engine.wording import clip
from playground.app.advice import Question, ranked_fixes
from playground.app.background import Background
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.model import Workspace

_MOST_LISTED = 200


def _go_to(session: Session, diagnostic: Diagnostic) -> None:
    if diagnostic.field == "uri" and diagnostic.uri in session.workspace.uris:
        session.select_uri(session.workspace.uris.index(diagnostic.uri))
    elif diagnostic.position is not None:
        session.select_resource(diagnostic.position)


def _entries(
    question: Question, workspace: Workspace, notes: Sequence[Diagnostic], *, fixing: bool
) -> list[tuple[Line, Fix | Diagnostic]]:
    router = question.router
    offered = ranked_fixes(question) if fixing else []
    entries: list[tuple[Line, Fix | Diagnostic]] = [
        ([("+ ", "good"), *fix_line(fix, router.spec)], fix) for fix in offered
    ]
    found = [*notes, *check_workspace(router, workspace.uris, workspace.expected, workspace.details)]
    for diagnostic in sorted(found, key=by_severity)[:_MOST_LISTED]:
        lead, body = diagnostic_row(diagnostic)
        about_resource = diagnostic.position is not None and diagnostic.field != "uri"
        subject = router.spec.resources[diagnostic.position or 0].template if about_resource else diagnostic.uri
        entries.append(([*lead, (f"{clip(subject, 60)}  " if subject else "", "bold"), *body], diagnostic))
        for fix in fixes_of(router, diagnostic) if about_resource and fixing else ():
            if all(fix.effect != other.effect for other in offered):
                offered.append(fix)
                entries.append(([("  + ", "good"), *fix_line(fix, router.spec)], fix))
    return entries


async def pick_problem(
    session: Session, ui: Ui, background: Background, apply: Callable[[Fix], None], still_wanted: Callable[[], bool]
) -> None:
    if session.predicting:
        ui.tell("The problems would give the predictions away.")
        return
    workspace, row = session.workspace, session.row
    question = Question(session.router, session.position, session.trace())
    options = await background(_entries, question, workspace, session.opened.notes, fixing=session.offers_fixes)
    if not options:
        ui.tell("No problem was found.")
    elif still_wanted():
        chosen = await ui.choose("Problems, and fixes (+)" if session.offers_fixes else "Problems", options)
        if chosen is None or (session.workspace, session.row) != (workspace, row):  # A reload may have come between.
            return
        if isinstance(chosen, Fix):
            apply(chosen)
        else:
            _go_to(session, chosen)
