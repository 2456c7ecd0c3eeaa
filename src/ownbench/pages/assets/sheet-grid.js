/** Make `table` an editable grid that moves like a spreadsheet. Each change raises "input" on it. */
function sheetGrid(table, columns, rows) {
  const add = (parent, tag, fields) => parent.appendChild(Object.assign(document.createElement(tag), fields));
  const head = table.createTHead().insertRow();
  const body = table.createTBody();
  const inputsOf = (row) => [...row.querySelectorAll("input")];
  const placeOf = (input) => [input.closest("tr").sectionRowIndex, input.parentElement.cellIndex - 1];
  const changed = () => table.dispatchEvent(new Event("input", { bubbles: true }));

  function insertRow(at = -1, values = []) {
    const row = body.insertRow(at);
    add(row, "th", { scope: "row" });
    columns.forEach((name, column) => {
      add(row.insertCell(), "input", { ariaLabel: name, value: values[column] ?? "", spellcheck: false, size: 1 });
    });
    const remove = { type: "button", textContent: "×", ariaLabel: "Remove this row", title: "Alt+Delete" };
    add(row.insertCell(), "button", { ...remove, tabIndex: -1, onclick: () => removeRow(row.sectionRowIndex, 0) });
  }

  function removeRow(row, column) {
    body.deleteRow(row);
    go(Math.min(row, Math.max(0, body.rows.length - 1)), column);
    changed();
  }

  /** Rows are added as far as it takes. */
  function cell(row, column) {
    while (body.rows.length <= row) insertRow();
    return inputsOf(body.rows[row])[column];
  }

  function go(row, column) {
    const input = row < 0 ? null : cell(row, column);
    input?.focus();
    input?.select();
  }

  function actionOf(press) {
    const { selectionStart, selectionEnd, value } = press.target;
    const [row, column] = placeOf(press.target);
    if (press.altKey) {
      return {
        Enter: () => (insertRow(row + 1), go(row + 1, column), changed()),
        Delete: () => removeRow(row, column),
      }[press.key];
    }
    if (press.shiftKey) return press.key === "Enter" && (() => go(row - 1, column));
    return {
      Enter: () => go(row + 1, column === columns.length - 1 ? 0 : column),
      ArrowUp: () => go(row - 1, column),
      ArrowDown: () => go(Math.min(row + 1, body.rows.length - 1), column),
      ArrowLeft: selectionStart === 0 && (() => go(row, column - 1)),
      ArrowRight: selectionEnd === value.length && (() => go(row, column + 1)),
    }[press.key];
  }

  /** Spreadsheets copy tabs and newlines, and quote a cell that holds either. */
  function parsed(text) {
    const found = [[]];
    const cells = /(?:"((?:[^"]|"")*)"|([^\t\n]*))(\t|\n|$)/g;
    for (const [, quoted, bare, end] of text.replace(/\r\n?/g, "\n").replace(/\n$/, "").matchAll(cells)) {
      found.at(-1).push(bare ?? quoted.replaceAll('""', '"').replaceAll("\n", " "));
      if (!end) break;
      if (end === "\n") found.push([]);
    }
    const isHeader = (row) => row.every((name, at) => name.trim().toLowerCase() === columns[at]?.toLowerCase());
    return found.length > 1 && isHeader(found[0]) ? found.slice(1) : found;
  }

  body.addEventListener("keydown", (press) => {
    const isOurs = press.target.matches("input") && !(press.ctrlKey || press.metaKey || press.isComposing);
    const action = isOurs && actionOf(press);
    if (!action) return;
    press.preventDefault();
    action();
  });

  body.addEventListener("paste", (paste) => {
    const text = paste.clipboardData.getData("text/plain");
    if (!paste.target.matches("input") || !/[\t\n\r]/.test(text)) return;
    paste.preventDefault();
    const [row, column] = placeOf(paste.target);
    parsed(text).forEach((values, down) => {
      const fitting = values.slice(0, columns.length - column);
      fitting.forEach((value, across) => (cell(row + down, column + across).value = value));
    });
    changed();
  });

  for (const name of ["", ...columns, ""]) add(head, "th", { scope: "col", textContent: name });
  for (const values of rows) insertRow(-1, values);
  return {
    rows: () => [...body.rows].map((row) => inputsOf(row).map((input) => input.value)),
    addRow: () => go(body.rows.length, 0),
  };
}
