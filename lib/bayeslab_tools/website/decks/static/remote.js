// The pointer in the presenter's view works the real explorer, at the same place on the slide.

let pressed = null;

function slideTo(slider, clientX) {
  const { left, width } = slider.getBoundingClientRect();
  const margin = (8 * width) / slider.offsetWidth; // half of the thumb
  const before = slider.value;
  slider.value = Math.round((slider.max * (clientX - left - margin)) / (width - 2 * margin));
  if (slider.value !== before) slider.dispatchEvent(new Event("input", { bubbles: true }));
}

// `x` and `y` are shares of the slide's width and height.
function point({ type, x, y, pointerType }) {
  const { left, top, width, height } = currentSlide().getBoundingClientRect();
  const place = { clientX: left + x * width, clientY: top + y * height, pointerType };
  const tell = (name) => pressed.dispatchEvent(new PointerEvent(name, place));
  if (type === "pointerdown") {
    const isControl = (node) => node.matches(".explorer :is(button, [type=range], [tabindex])");
    const under = document.elementsFromPoint(place.clientX, place.clientY);
    pressed = stage.isPaused() ? null : under.find(isControl);
  }
  if (!pressed) return;
  const isOver = type === "pointerup" || type === "pointercancel";
  if (pressed.matches("input")) {
    if (!isOver) slideTo(pressed, place.clientX);
  } else if (isOver) {
    tell("lostpointercapture");
    if (type === "pointerup") tell("click");
  } else {
    pressed.setPointerCapture = () => {}; // the pointer is in the other window, which holds it
    tell(type);
    delete pressed.setPointerCapture;
  }
  if (isOver) pressed = null;
}
