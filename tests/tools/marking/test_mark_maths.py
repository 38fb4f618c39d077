"""Formulae are typeset, and all else that a student wrote stays text."""

import pytest
from bs4 import BeautifulSoup

from bayeslab_tools.marking import schemes, written
from bayeslab_tools.marking.reports.maths import typeset
from support.marking import NOTEBOOKS


def page(text):
    return BeautifulSoup(typeset(text), "html.parser")


def test_formulae_become_mathml():
    shown = page(r"So $\frac{a}{b} < 1$, and $$\begin{aligned} x &= y \\ &= z \end{aligned}$$ done")
    inline, block = shown.select("math")
    assert [part.get_text() for part in inline.mfrac.children] == ["a", "b"]
    assert (inline["display"], inline.get_text(), block["display"]) == ("inline", "ab<1", "block")
    assert [row.get_text() for row in block.select("mtr")] == ["x=y", "=z"]
    assert shown.get_text().startswith("So ") and shown.get_text().endswith(" done")


@pytest.mark.parametrize(
    "text",
    [
        r"\$5 or \$6",
        "`$x$`",
        "<b>$",
        r"$\left( x$",
        r"$\frac{1$",
        "$5% of x$",
        r"$\def\a{\a\a}\a$",
        "$" + "{" * 499 + "}" * 499 + "$",
    ],
)
def test_what_is_no_formula_stays_as_typed(text):
    assert page(text).get_text() == text and not page(text).find(True)


@pytest.mark.parametrize(
    "formula",
    [
        r"\text{</math><script>alert(1)</script>}",
        r"\text{&lt;img src=x&gt;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}\hspace{9999em}",
        r'\color{red" onclick="x}{y}',
    ],
)
def test_a_formula_cannot_act(formula):
    tags = page(f"${formula}$").find_all(True)
    assert tags and all(tag.name.startswith("m") for tag in tags)
    assert {name for tag in tags for name in tag.attrs} == {"display"}


def test_every_shipped_question_and_model_answer_is_typeset():
    exercises = [e for s in schemes.in_folder(NOTEBOOKS / "solutions") for e in s.written]
    shown = page("\n".join(f"{written.prompt(e)}\n{written.model_answer(e)}" for e in exercises))
    assert len(shown.select("math")) > 50
    assert [text for text in shown.strings if "$" in text or "\\" in text] == []
