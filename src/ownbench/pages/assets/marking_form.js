/** The rubric's form, showing one item of a `Sheet` at a time. */
class Form {
  #item;
  #rubric;
  #part;
  /** The criterion that a digit scores. One past the last when there is none left. */
  #at = 0;
  /** The first digits of a score that may have another. */
  #digits = "";

  constructor(element, sheet) {
    Object.assign(this, { element, sheet });
    this.notes = element.querySelector("#notes");
    this.count = element.querySelector("#interventions");
    this.notes.oninput = () => sheet.set(this.#item, "notes", this.notes.value.replace(/\p{Surrogate}/gu, "\ufffd"), 700);
    this.count.oninput = () => {
      const digits = this.count.value.replace(/\D/g, "");
      sheet.set(this.#item, "interventions", digits ? Number(digits) : null, 300);
    };
    element.onclick = ({ target }) => {
      const row = target.closest(".criterion");
      const points = target.closest("[data-points]")?.dataset.points;
      if (row) this.moveTo(this.#all(".criterion").indexOf(row));
      if (points) this.#score(Number(points), true);
      if (target.type === "checkbox") this.toggleFail(this.#all(".fail input").indexOf(target));
    };
  }

  /** `null` until every criterion is scored, or there is a hard fail. */
  static total(sheet, item, rubric) {
    if (rubric.hard_fails?.some((fail) => sheet.get(item, `hard_fail/${fail}`))) return 0;
    const points = rubric.criteria.map(({ name }) => sheet.get(item, `points/${name}`));
    return points.includes(null) ? null : points.reduce((sum, each) => sum + each);
  }

  static most(rubric) {
    return rubric.criteria.reduce((sum, { most }) => sum + most, 0);
  }

  show(item, rubric, position) {
    [this.#item, this.#rubric] = [item, rubric];
    for (const part of this.element.querySelectorAll(".rubric")) part.hidden = part.dataset.rubric !== `${position}`;
    this.#part = this.element.querySelector(".rubric:not([hidden])");
    this.moveTo(Math.max(0, rubric.criteria.findIndex((_, at) => this.#points(at) === null)));
  }

  move(by) {
    this.moveTo(this.#at + by);
  }

  moveTo(at) {
    this.#at = Math.max(0, Math.min(at, this.#rubric.criteria.length));
    this.#digits = "";
    this.draw();
    this.#all(".criterion")[this.#at]?.scrollIntoView({ block: "nearest" });
  }

  type(digit) {
    const most = this.#rubric.criteria[this.#at]?.most ?? -1;
    const points = Number(this.#digits + digit);
    if (points > most) return;
    const mayGrow = points > 0 && points * 10 <= most;
    this.#score(points, !mayGrow);
    if (mayGrow) this.#digits = `${points}`;
  }

  takeBack() {
    if (this.#points(this.#at) === null) this.move(-1);
    this.#digits = "";
    this.#score(null, false);
  }

  toggleFail(at) {
    const fail = this.#rubric.hard_fails?.[at];
    if (fail) this.sheet.set(this.#item, `hard_fail/${fail}`, !this.sheet.get(this.#item, `hard_fail/${fail}`));
  }

  draw() {
    const held = (field) => this.sheet.get(this.#item, field);
    this.#all(".criterion").forEach((row, at) => {
      row.classList.toggle("current", at === this.#at);
      for (const button of row.querySelectorAll("button")) {
        button.setAttribute("aria-pressed", button.dataset.points === `${this.#points(at)}`);
      }
    });
    this.#all(".guide").forEach((guide, at) => guide.classList.toggle("current", at === this.#at));
    this.#all(".fail input").forEach((box, at) => (box.checked = held(`hard_fail/${this.#rubric.hard_fails[at]}`)));
    for (const input of [this.notes, this.count]) {
      const text = `${held(input.id) ?? ""}`;
      if (input.value !== text) input.value = text;
    }
    const total = Form.total(this.sheet, this.#item, this.#rubric);
    const left = this.#rubric.criteria.filter((_, at) => this.#points(at) === null).length;
    const hasFailed = this.#all(".fail input").some((box) => box.checked);
    this.element.querySelector("#total").textContent =
      total === null ? `${left} ${left === 1 ? "criterion" : "criteria"} to score` : `${total} of ${Form.most(this.#rubric)}${hasFailed ? ": hard fail" : ""}`;
    this.element.classList.toggle("failed", hasFailed);
    this.element.querySelector("#onward").classList.toggle("primary", total !== null);
  }

  #score(points, thenAdvance) {
    const criterion = this.#rubric.criteria[this.#at];
    if (criterion) this.sheet.set(this.#item, `points/${criterion.name}`, points);
    if (thenAdvance) this.move(1);
  }

  #points(at) {
    const criterion = this.#rubric.criteria[at];
    return criterion ? this.sheet.get(this.#item, `points/${criterion.name}`) : null;
  }

  #all(selector) {
    return [...this.#part.querySelectorAll(selector)];
  }
}
