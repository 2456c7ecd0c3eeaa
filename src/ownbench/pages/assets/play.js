/* The draft stays in this browser until it is handed in. The clock runs only while the page can be seen. */
{
  const { name, draft, columns } = JSON.parse(document.getElementById("play").textContent);
  const form = document.getElementById("sheet");
  const problem = form.querySelector(".problem");
  const handIn = form.querySelector(".primary");
  const { text, choice } = form.elements;
  const key = JSON.stringify(draft);
  const kept = () => JSON.parse(localStorage.getItem(key)) ?? {};
  const keep = (changes) => localStorage.setItem(key, JSON.stringify({ ...kept(), ...changes }));

  const EMPTY_ROWS = [[], [], [], [], []];
  const LONGEST_TICK = 5; // seconds: a longer one means that the computer slept
  const grid = columns.length ? sheetGrid(document.getElementById("grid"), columns, kept().rows ?? EMPTY_ROWS) : null;
  if (text) text.value = kept().text ?? "";
  if (choice) choice.value = kept().choice;
  const answer = () => ({ text: text?.value, choice: choice?.value ? +choice.value : null, rows: grid?.rows() });

  let ticked = performance.now();
  function tick() {
    const passed = (performance.now() - ticked) / 1000;
    ticked = performance.now();
    const seconds = (kept().seconds ?? 0) + (document.hidden ? 0 : Math.min(passed, LONGEST_TICK));
    keep({ seconds });
    const [minutes, rest] = [Math.floor(seconds / 60), Math.floor(seconds % 60)];
    document.getElementById("clock").textContent = `${minutes}:${String(rest).padStart(2, "0")}`;
    return seconds;
  }
  tick();
  const clock = setInterval(tick, 1000);

  form.addEventListener("input", () => keep(answer()));
  form.addEventListener("keydown", (press) => {
    if (press.key === "Enter" && (press.ctrlKey || press.metaKey)) handIn.click();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    handIn.disabled = true;
    try {
      await post(form.action, { name, sheet: { ...answer(), seconds: tick() } });
      clearInterval(clock);
      localStorage.removeItem(key);
      history.scrollRestoration = "manual";
      location.reload();
    } catch (error) {
      problem.textContent = error.message;
      problem.hidden = handIn.disabled = false;
    }
  });
  document.getElementById("add-row")?.addEventListener("click", () => grid.addRow());
  document.getElementById("scale")?.addEventListener("input", (slide) => {
    document.querySelector(".pane").style.setProperty("--scale", slide.target.value);
  });
}
