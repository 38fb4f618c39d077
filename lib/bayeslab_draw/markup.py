"""The HTML that explorers, tables and forms share."""

import html

# With no kernel, JupyterLab writes "model not found" in the widget's output, above the still copy.
# That is text with no element in it.
_NO_MODEL = ".jp-OutputArea-child:has(+*>*>.bayeslab-kept)>.jp-OutputArea-output:not(:has(*))"


def escaped(words: str) -> str:
    """As HTML. Each "$" has a span to itself, so that MathJax does not pair two into a formula."""
    return html.escape(words).replace("$", "<span>$</span>")


def still_copy(content: str, name: str = "") -> str:
    """What stands for a widget in a saved notebook. It needs no kernel, no script and no trust."""
    classes = f"bayeslab-kept {name}".strip()
    return f'<div class="{classes}"><style>{_NO_MODEL}{{display:none}}</style>{content}</div>'
