/* A picture fills the window when clicked. Plus and minus or Ctrl and the wheel zoom, dragging or arrows move. */
document.addEventListener("click", (click) => {
  const small = click.target.closest("[data-zoom]")?.querySelector("img");
  if (!small?.naturalWidth) return;

  const STEP = 1.5;
  const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
  const dialog = add(document.body, "dialog", { className: "zoom", ariaLabel: small.alt });
  const bar = add(dialog, "div", { className: "row" });
  const view = add(dialog, "div", { className: "view", tabIndex: 0, autofocus: true });
  const image = add(view, "img", { src: small.src, alt: small.alt, draggable: false });

  const fitting = () => Math.min(view.clientWidth, (view.clientHeight * small.naturalWidth) / small.naturalHeight);
  const fit = () => (image.style.width = `${Math.floor(fitting())}px`);
  function zoom(factor, x = innerWidth / 2, y = innerHeight / 2) {
    const before = image.getBoundingClientRect();
    image.style.width = `${Math.min(Math.max(before.width * factor, fitting() / 2), fitting() * 24)}px`;
    const after = image.getBoundingClientRect();
    const grown = after.width / before.width;
    view.scrollBy(after.left + (x - before.left) * grown - x, after.top + (y - before.top) * grown - y);
  }

  const keys = { "+": () => zoom(STEP), "=": () => zoom(STEP), "-": () => zoom(1 / STEP), 0: fit };
  add(bar, "span", { textContent: small.alt });
  add(bar, "button", { textContent: "−", ariaLabel: "Zoom out", onclick: keys["-"] });
  add(bar, "button", { textContent: "+", ariaLabel: "Zoom in", onclick: keys["+"] });
  add(bar, "button", { textContent: "Fit", onclick: fit });
  add(bar, "button", { textContent: "Close", onclick: () => dialog.close() });

  dialog.onclose = () => dialog.remove();
  dialog.onkeydown = (press) => {
    press.stopPropagation(); // the page behind has shortcuts of its own
    if (!press.ctrlKey && !press.metaKey) keys[press.key]?.();
  };
  view.ondblclick = (event) => zoom(STEP * STEP, event.clientX, event.clientY);
  view.onpointermove = (move) => {
    if (move.buttons && move.pointerType === "mouse") view.scrollBy(-move.movementX, -move.movementY);
  };
  view.onwheel = (turn) => {
    if (!turn.ctrlKey) return;
    turn.preventDefault();
    zoom(STEP ** Math.max(-1, Math.min(1, -turn.deltaY / 40)), turn.clientX, turn.clientY);
  };
  dialog.showModal();
  fit();
});
