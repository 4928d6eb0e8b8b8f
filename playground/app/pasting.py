"""Where pasted text goes when it is more than a line for the cursor."""

from engine import UriTemplate
from playground.app.files import Files
from playground.app.session import Session
from playground.app.ui import Ui
from playground.workspace.pasted import Pasted


def take_paste(pasted: Pasted, session: Session, files: Files, ui: Ui, *, into_template: bool) -> None:
    lines = pasted.lines
    if pasted.is_whole:
        if session.mode == "playground":
            files.open_pasted(pasted)
        else:
            ui.tell("A source or workspace cannot be opened here.")
    elif pasted.kind == "handler":
        session.set_handler(pasted.as_one_line)
    elif lines and UriTemplate.is_template(lines[0]):
        template, *uris = lines
        if into_template or not session.spec.template:
            session.set_template(template, replaced_all=True)
        else:
            session.add_resource(template)
        if uris:
            session.add_uris(uris)
    elif lines:
        session.add_uris(lines)
