"""The page's verdict is `check`'s, for every question of the course and every set of numbers."""

import functools
import json
import re

import pytest

from bayeslab_tools.website import markdown
from bayeslab_tutor.questions import Variant
from support import answering, sheets
from support.site_driver import confined

JUDGE = """async ([key, tries]) => {
    const {variants} = await insides.fetchQuestion(insides.QUESTIONS.get(key));
    const holder = document.createElement('template');
    const words = nodes => nodes.map(node => node.textContent).join('').replace(/\\s/g, '');
    return variants.map(({forms}, at) => forms.map((html, part) => {
        holder.innerHTML = html;
        const form = holder.content.querySelector('form');
        const verdicts = (tries[at]?.[part] ?? []).map(typed => insides.verdictOn(form, typed));
        return {
            asked: words([...form.querySelectorAll('.asked, .option')]),
            working: words([...form.querySelectorAll('.working > :not(summary)')]),
            verdicts: verdicts.map(each => [each.tone, words(each.words.map(t => t.content))]),
        };
    }));
}"""


@pytest.fixture(scope="module")
def judge(browser, site):
    """The site's own script, with the functions that give a verdict laid open."""
    script = (site / "_static/answering.js").read_text("utf-8").removesuffix("})();")
    script += "window.insides = {QUESTIONS, fetchQuestion, verdictOn};})();"
    with confined(browser, site.as_uri(), "desktop") as (context, _):
        context.route("**/answering.js*", lambda route: route.fulfill(body=script.encode()))
        page = context.new_page()
        page.goto(f"{site.as_uri()}/running.html")
        # One string each way is many times quicker than Playwright's own nested values.
        call = f"async text => JSON.stringify(await ({JUDGE})(JSON.parse(text)))"
        yield lambda *values: json.loads(page.evaluate(call, json.dumps(values)))


@functools.cache
def words(source):
    return "".join(markdown.to_soup(source).get_text().split())


def as_on_page(said):
    if said.startswith("✓"):
        return ["right", ""]
    judged = re.fullmatch(r"(?s)✗ \*\*Not yet\.\*\* (.*)\n\nIf you are stuck.*", said)
    return ["wrong", words(judged[1])] if judged else ["notice", words(said.partition("yet. ")[2])]


@pytest.mark.parametrize("name", sheets.SHEETS)
def test_the_page_says_what_check_says(judge, name):
    sheet = sheets.read("exercises", name)
    patch, ask, check = answering.tutor_of(sheet)
    tones = set()
    for parts in answering.parts_of(sheet):
        key = f"{sheet.metadata.bayeslab.id} {parts[0].id}"
        seeds = {}  # two shuffles of a choice may be alike, and the site keeps only one of them
        for seed in range(1, 11):
            variants = [Variant(part, seed) for part in parts]
            seeds.setdefault(repr([(v.givens, v.statement) for v in variants]), variants)
        dealt = list(seeds.values())[: len(judge(key, []))]
        assert len(dealt) >= min(10, parts[0].usable.count("1"))
        tries = [[answering.answers_to(v, v.seed == 1) for v in variants] for variants in dealt]
        typed = [[[text.strip() for text, _ in pairs] for pairs in each] for each in tries]
        for variants, all_pairs, forms in zip(dealt, tries, judge(key, typed), strict=True):
            for variant, pairs, form in zip(variants, all_pairs, forms, strict=True):
                number = variant.question.number
                with patch:
                    asked = ask(number, numbers=variant.seed if variant is variants[0] else None)
                    said = {text: as_on_page(check(number, value)) for text, value in pairs}
                assert words(asked).startswith(form["asked"]) and form["asked"]
                assert form["working"] == words(variant.worked)
                assert dict(zip((text for text, _ in pairs), form["verdicts"])) == said, number
                tones |= {tone for tone, _ in form["verdicts"]}
    assert tones == {"right", "wrong", "notice"}
