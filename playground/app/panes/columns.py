"""The columns of Compare, one for each library, to the right of the URIs."""

from rich.cells import cell_len, set_cell_size

from engine.analysis import Comparer, Comparison
from engine.libraries import LIBRARIES
from engine.render import Band, Line, bands, visible

_NARROWEST, _WIDEST = 6, 18
_LEAST_FOR_URIS = 22


def column_width(room: int, longest_uri: int) -> int:
    for_uris = max(min(longest_uri + 2, room * 2 // 7), _LEAST_FOR_URIS)
    return max(min((room - for_uris) // len(LIBRARIES), _WIDEST), _NARROWEST)


def _centred(text: str, width: int) -> str:
    if cell_len(text) > width:
        text = set_cell_size(text, width - 1) + "…"
    return set_cell_size(" " * ((width - cell_len(text)) // 2) + text, width)


def _band_text(band: Band, width: int) -> str:
    text = f"{band.glyph} {visible(band.words)}"
    return _centred(band.glyph if width < 8 and cell_len(text) > width else text, width)


def band_line(comparison: Comparison, width: int) -> Line:
    """Where all libraries agree, there is only a rule, so that differences stand out."""
    line: Line = []
    for band in bands(comparison):
        text = _band_text(band, band.libraries * width - 1)
        if len(comparison.groups) > 1:
            line += [(text, band.tint), (" ", "")]
        else:
            left, right = len(text) - len(text.lstrip()), len(text) - len(text.rstrip())
            words = (text.strip(), band.tint.removeprefix("on-"))
            line += [(("╌" * left)[1:].ljust(left), "dim"), words, (("╌" * right)[1:].rjust(right), "dim")]
    return line


def heading_line(comparer: Comparer, width: int) -> Line:
    line: Line = []
    for router in comparer.routers:
        library = router.library
        names = [library.title, library.title.replace("TypeScript", "TS")]
        if library.name not in LIBRARIES:
            names.append(f"{library.short_title[:-1]} {library.release}")
        name = next((each for each in names if len(each) < width - 1), library.short_title)
        line += [(_centred(name, width - 1), "key bold mark" if router is comparer.own else "bold"), (" ", "")]
    return line
