"""Every fix for the selection and every diagnostic of the workspace, in one list."""

import asyncio
from collections.abc import Callable
from functools import partial

from engine.analysis import check_workspace, fixes_of
from engine.model import Diagnostic, Fix, by_severity
from engine.render import Line, diagnostic_row, fix_line
from engine.wording import clip
from playground.app.advice import Question, ranked_fixes
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.model import Workspace

_MOST_LISTED = 200


def _go_to(session: Session, diagnostic: Diagnostic) -> None:
    if diagnostic.field == "uri" and diagnostic.uri in session.workspace.uris:
        session.select_uri(session.workspace.uris.index(diagnostic.uri))
    elif diagnostic.position is not None:
        session.select_resource(diagnostic.position)


def _options(
    session: Session, question: Question, workspace: Workspace, apply: Callable[[Fix], None]
) -> list[tuple[Line, Callable[[], None]]]:
    router, fixing = question.router, session.offers_fixes
    offered = ranked_fixes(question) if fixing else []
    options: list[tuple[Line, Callable[[], None]]] = [
        ([("+ ", "good"), *fix_line(fix, router.spec)], partial(apply, fix)) for fix in offered
    ]
    for diagnostic in sorted(
        [*session.opened.notes, *check_workspace(router, workspace.uris, workspace.expected, workspace.details)],
        key=by_severity,
    )[:_MOST_LISTED]:
        lead, body = diagnostic_row(diagnostic)
        about_resource = diagnostic.position is not None and diagnostic.field != "uri"
        subject = router.spec.resources[diagnostic.position or 0].template if about_resource else diagnostic.uri
        options.append(
            (
                [*lead, (f"{clip(subject, 60)}  " if subject else "", "bold"), *body],
                partial(_go_to, session, diagnostic),
            )
        )
        for fix in fixes_of(router, diagnostic) if about_resource and fixing else ():
            if all(fix.effect != other.effect for other in offered):
                offered.append(fix)
                options.append(([("  + ", "good"), *fix_line(fix, router.spec)], partial(apply, fix)))
    return options


async def pick_problem(
    session: Session, ui: Ui, apply: Callable[[Fix], None], still_wanted: Callable[[], bool]
) -> None:
    if session.predicting:
        ui.tell("The problems would give the predictions away.")
        return
    workspace, row = session.workspace, session.row
    question = Question(session.router, session.position, session.trace())
    options = await asyncio.to_thread(_options, session, question, workspace, apply)
    if not options:
        ui.tell("No problem was found.")
    elif still_wanted():
        action = await ui.choose("Problems, and fixes (+)" if session.offers_fixes else "Problems", options)
        # A reload of the source may have come in between.
        if action and (session.workspace, session.row) == (workspace, row):
            action()
