import pytest

from engine import InvalidSignature
from engine.handlers.derive import derive
from engine.handlers.signature import read_signature
from engine.libraries.grammars.rfc import parse
from tests.support.cases import router


@pytest.mark.parametrize(
    "text", ["f(a: int)", "def f(a: int):", "  async def f(a: int) -> str:", "async f(\n a: int,\n)"]
)
def test_a_signature_may_be_pasted_in_any_usual_form(text):
    assert [(p.name, p.annotation) for p in read_signature(text).parameters] == [("a", int)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a Python signature"),
        ("f(a: int", "not a Python signature"),
        ("f(a, a)", "duplicate argument"),
        ("f(a: int = Field(le=1, le=2))", "keyword argument repeated"),
        ("f(a):\n print(1)\n#", "no body"),
        ("f(\0)", "not a Python signature"),
        ("f(a: " + "list[" * 70 + "int" + "]" * 70 + ")", "nested"),
        ("f(a: " + "int|" * 5_000 + "int)", "nested"),
        ("f(" + "a" * 40_000 + ")", "limit"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_bad_signature_names_its_cause(text, reason):
    with pytest.raises(InvalidSignature, match=reason):
        read_signature(text)


@pytest.mark.parametrize("form", ["f(a: {})", "f(a={})", "f(a: {!r})", "f(a: list[{!r}])", "f(a: Annotated[int, {}])"])
def test_signature_text_is_never_evaluated(form, tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    assert router(("x://{a}", form.format(code))).explain("x://1").outcome in ("unknown", "served")
    assert not list(tmp_path.iterdir())


def test_a_parameters_span_counts_characters():
    text = 'def f(é="ü", b=1)'
    assert [text[slice(*p.span)] for p in read_signature(text).parameters] == ["é", "b"]


def test_a_derived_handler_suits_each_kind_of_variable():
    assert (
        derive(parse("shop://items/{id}/x{/p*}{?q}"))
        == "read_shop_items_x(id: str, p: list[str], q: str | None = None)"
    )
