"""Answer the site's questions as a reader would, and ask a notebook's `check` the same things."""

import itertools
import math
import random
from unittest import mock

from bayeslab_tools.sheets import keys, outline

JUNK = [
    *("abc", "1..2", "1 2", "--", "-", ".", "e", "1e", "1e999", "inf", "nan", "-Infinity", "0x10"),
    *("1/0", "0/0", "1/(1/0)", "1/1e999", "%", "5%%", "1/2%", "(1", "1)", "()", "2**", "1 +", "1_"),
    *("_1", "1__0", "1._5", "1,000", "1, 2", "<b>1</b>", "½", "1²", "A", "$1", "=0.5", "1:4"),
]


def tutor_of(sheet):
    """`ask` and `check` as a student runs them. Each returns the Markdown that it shows."""
    variables = {"__name__": "__main__"}
    exec(next(filter(outline.is_tutor, sheet.cells)).source, variables)
    shown = []

    def display(thing, raw, **_):
        shown.extend([thing["text/markdown"]] if raw else [])

    def calling(function):
        def call(*values, **named):
            shown.clear()
            function(*values, **named)
            return "\n".join(shown)

        return call

    patch = mock.patch.multiple(
        "IPython.display", display=display, update_display=lambda *_, **__: 0
    )
    return patch, calling(variables["ask"]), calling(variables["check"])


def parts_of(sheet):
    """The parts of each question."""
    questions = keys.questions(sheet).values()
    return [list(parts) for _, parts in itertools.groupby(questions, key=lambda q: q.group)]


def answers_to(variant, every_spelling):
    """Pairs: what is typed on the page, and what is given to `check` in a notebook."""
    if variant.options:
        sizes = range(1, len(variant.options) + 1) if variant.question.several else [1]
        chosen = (each for size in sizes for each in itertools.combinations(variant.options, size))
        return [("".join(letters),) * 2 for letters in chosen]
    right, question = variant.right, variant.question
    slips = [float(variant.call(mistake["name"])) for mistake in question.mistakes]
    numbers = [right, -right, 100 * right, *slips]
    for centre, side in itertools.product([right, *slips[:1]], (-1, 1)):
        edge = centre + side * question.margin(centre)
        numbers += [math.nextafter(edge, -math.inf), edge, math.nextafter(edge, math.inf)]
    texts = [variant.shown_answer, *map(repr, numbers), *(f"{slip:.3g}" for slip in slips)]
    if not every_spelling:
        return [(text, text) for text in texts]
    shown, chance = variant.shown_answer, random.Random(question.id)
    for band, side in itertools.product(variant.bands(), (-1, 1)):
        texts += [repr(band.centre + side * share * band.radius) for share in (0.999, 1, 1.001)]
    texts += [f"{right:.{digits}g}" for digits in (1, 2, 3, 4)] + [f"{right:.4e}", f"{right:.3E}"]
    texts += [f"{100 * right:.4g}%", f"{100 * right:.4g} %", f"{round(10000 * right)} / 10000"]
    texts += [f"{round(-700 * right)}/-700", f"{round(10000 * right):_}/10_000", f"{shown}e0"]
    texts += [shown.replace(".", ","), shown.removeprefix("0"), f"+{abs(right)}", f"\u00a0{shown} "]
    texts += [repr(-abs(right)).replace("-", "−"), f"{round(right)}.", f"00{abs(right)}", "0", "-0"]
    for zero in ("\u0660", "\u0966", "\uff10"):  # Arabic, Devanagari and wide digits
        texts.append(shown.translate({48 + digit: ord(zero) + digit for digit in range(10)}))
    texts += [repr(right + chance.gauss(0, 3 * question.margin(right))) for _ in range(5)] + JUNK
    sums = [f"({right} + 1) - 1", f"3 * {right} / 3", f"2**-1 * ({right} + {right})", "-2**2"]
    sums += [f"{right} / (0.3 + 0.7)", "2**3**2 / 512", "8 / 4 / 2 - 1 - 1", "1 - -1"]
    return [*((text, text) for text in texts), *((text, eval(text)) for text in sums)]


def answer(forms, rightly):
    """Fill in and check each form, in one call, since Playwright's own taps are slow.

    The right answer is read from the working, which stays folded.
    """
    forms.first.wait_for()
    tones = forms.evaluate_all(
        """(forms, rightly) => forms.map(form => {
            const right = form.querySelector('.working strong').textContent.slice(8, -1);
            for (const input of form.querySelectorAll('input')) {
                if (input.type === 'text') input.value = rightly ? right : '987654';
                else input.checked = right.includes(input.value) === rightly;
            }
            form.querySelector('.primary').click();
            return form.querySelector('.feedback').dataset.tone;
        })""",
        rightly,
    )
    assert set(tones) == {"right" if rightly else "wrong"}
