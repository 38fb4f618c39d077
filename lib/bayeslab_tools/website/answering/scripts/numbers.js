// The number that a reader has typed, or NaN. The box takes all that `check` takes in a notebook:
// text, as in bayeslab_tutor.questions.number_in, and Python's arithmetic.
function numberIn(typed) {
  const text = typed
    .replace(/\p{Nd}/gu, plainDigit)
    .replace(/\p{White_Space}/gu, " ")
    .replaceAll("−", "-")
    .replaceAll("×", "*")
    .replaceAll("÷", "/")
    .trim();
  const percentage = new RegExp(`^([-+]?${UNSIGNED}) *%$`, "i").exec(text);
  const number = percentage ? valueOf(percentage[1]) / 100 : arithmetic(text);
  return Number.isFinite(number) ? number : NaN;
}

const DIGITS = String.raw`\d+(?:_\d+)*`;
const UNSIGNED = String.raw`(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[-+]?${DIGITS})?`;
const valueOf = (literal) => Number(literal.replaceAll("_", ""));

// A phone's keypad gives the digits of its owner's script. Unicode lists each script's from 0 to 9.
function plainDigit(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return String(before % 10);
}

function arithmetic(text) {
  const tokens = text.match(new RegExp(String.raw`${UNSIGNED}|\*\*|[^ ]`, "gi")) ?? [];
  const take = (...wanted) => wanted.includes(tokens[0]) && tokens.shift();
  const finite = (value) => (Number.isFinite(value) ? value : NaN); // so that 1 / (1 / 0) is not 0

  function sum() {
    let value = product();
    for (let sign; (sign = take("+", "-")); ) value += sign === "+" ? product() : -product();
    return finite(value);
  }

  function product() {
    let value = signed();
    for (let sign; (sign = take("*", "/")); ) {
      value = sign === "*" ? value * signed() : value / signed();
    }
    return finite(value);
  }

  function signed() {
    const sign = take("+", "-");
    if (sign) return sign === "+" ? signed() : -signed();
    const base = operand();
    return take("**") ? finite(base ** signed() + 0 * base) : base; // NaN ** 0 would be 1
  }

  function operand() {
    if (!take("(")) return finite(valueOf(tokens.shift()?.match(/^\.?\d.*/)?.[0] ?? "none"));
    const value = sum();
    return take(")") ? value : NaN;
  }

  const value = sum();
  return tokens.length ? NaN : value;
}
