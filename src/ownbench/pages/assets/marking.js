/* A reviewer's queue: which item is shown, the list of them all, and the keys. */
{
  const $ = (id) => document.getElementById(id);
  const make = (tag, fields, ...children) => {
    const element = Object.assign(document.createElement(tag), fields);
    element.append(...children);
    return element;
  };
  const { url, queue, held } = JSON.parse($("data").textContent);
  /** The address keeps the place, and in a packet for several also the seat, so that a reload goes back there. */
  const address = () => new URLSearchParams(location.hash.slice(1));

  function start(seat) {
    const [reviewer, order] = queue.orders[seat];
    const sheet = new Sheet(queue.round, reviewer, url, held);
    const form = new Form($("form"), sheet);
    const rubricOf = (id) => queue.rubrics[queue.items[id].rubric];
    const totalOf = (id) => Form.total(sheet, id, rubricOf(id));
    const fetched = new Map();
    /** `null` while the list is shown. */
    let current = null;

    /** The server has escaped all that tasks and models wrote. */
    async function load(id) {
      const reply = await fetch(`${url}/${id}`);
      if (!reply.ok) throw new Error(`The server answered ${reply.status}.`);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      fetched.set(id, page.body);
    }

    function contentOf(id) {
      const parts = url ? [fetched.get(id)] : [$(`task-${queue.items[id].task}`).content, $(`work-${id}`).content];
      return parts[0] && parts.flatMap((part) => [...part.children].map((each) => document.importNode(each, true)));
    }

    function fill(id) {
      if (id !== current) return;
      const content = contentOf(id);
      const say = (text) => $("work").replaceChildren(make("p", { className: "card muted" }, text));
      $("form").inert = !content; // nothing is scored unseen
      if (content) {
        $("work").replaceChildren(...content);
        const next = unfinishedAfter(id);
        if (url && next && !fetched.has(next)) load(next).catch(() => {});
        return;
      }
      say("Loading…");
      load(id).then(
        () => fill(id),
        () => {
          if (id === current) say("This item cannot be loaded. Trying again…");
          setTimeout(() => $("form").inert && fill(id), Sheet.RETRY_MS);
        },
      );
    }

    function go(id) {
      current = id ?? null;
      const place = { ...(queue.orders.length > 1 && { seat }), ...(current && { item: current }) };
      history.replaceState(null, "", `#${new URLSearchParams(place)}`);
      $("item").hidden = !current;
      $("overview").hidden = Boolean(current);
      if (current) {
        form.show(current, rubricOf(current), queue.items[current].rubric);
        fill(current);
      } else sheet.refresh();
      openForm(false);
      draw();
      $("heading").focus();
      scrollTo(0, 0);
    }

    function unfinishedAfter(id) {
      const at = order.indexOf(id);
      return [...order.slice(at + 1), ...order.slice(0, Math.max(at, 0))].find((each) => totalOf(each) === null);
    }

    function openForm(isOpen) {
      $("form").classList.toggle("open", isOpen);
      const button = document.querySelector("[data-do=sheet]");
      button.setAttribute("aria-expanded", isOpen);
      button.textContent = isOpen ? "Hide" : "Score";
    }

    function saveState() {
      const isBehind = sheet.unsent.length > 0;
      if (isBehind && !sheet.isStored && (!url || sheet.trouble)) return ["bad", "Not saved: keep this tab open"];
      if (isBehind && !url) return ["warn", "Kept in this browser"];
      if (isBehind) return sheet.trouble ? ["warn", "Kept in this browser"] : ["", "Saving…"];
      return sheet.isEmpty ? ["", "Nothing scored yet"] : ["good", url ? "Saved" : "Nothing new to download"];
    }

    function list(section, ids) {
      const rows = ids.map((id) => {
        const total = totalOf(id);
        const score = total === null ? "To do" : `${total} of ${Form.most(rubricOf(id))}`;
        const row = make(
          "button",
          { type: "button" },
          make("span", { className: "muted" }, `${order.indexOf(id) + 1}`),
          make("span", { dir: "auto" }, queue.items[id].caption),
          make("code", { className: "muted" }, id),
          make("span", { className: total === null ? "badge" : "badge accent" }, score),
        );
        row.dataset.item = id;
        return row;
      });
      const listing = section.querySelector(".listing");
      section.hidden = !rows.length;
      // Left alone if it is the same, or the row in focus would be lost.
      if (listing.textContent !== rows.map((row) => row.textContent).join("")) listing.replaceChildren(...rows);
    }

    function draw() {
      const done = order.filter((id) => totalOf(id) !== null).length;
      const [tone, words] = saveState();
      $("heading").textContent = current ? `Item ${order.indexOf(current) + 1} of ${order.length}` : "Your items";
      Object.assign($("item-id"), { textContent: current, hidden: !current });
      $("progress").textContent = `${reviewer} · ${done} of ${order.length} scored`;
      if ($("state").textContent !== words) Object.assign($("state"), { className: `badge ${tone}`, textContent: words });
      $("revealed").hidden = !sheet.isRevealed;
      $("trouble").hidden = !sheet.trouble;
      $("trouble").textContent = `${sheet.trouble} Your scores are sent again until it has them.`;
      order.forEach((id, at) => {
        $("strip").children[at].className = id === current ? "current" : totalOf(id) === null ? "" : "done";
      });
      if (current) return form.draw();
      $("finished").hidden = done < order.length;
      list($("discuss"), order.filter((id) => sheet.discuss.includes(id)));
      list($("all"), order);
    }

    let left = null;
    const actions = {
      next: () => go(order[order.indexOf(current) + 1]),
      previous: () => go(current ? order[Math.max(order.indexOf(current) - 1, 0)] : order.at(-1)),
      onward: () => go(unfinishedAfter(current)),
      list: () => go(current ? void (left = current) : (left ?? order[0])),
      help: () => $("help").showModal(),
      download: () => !url && sheet.download(),
      reference: () => $("work").classList.toggle("alone"),
      sheet: () => openForm(!$("form").classList.contains("open")),
      leave: () => (history.replaceState(null, "", "#"), location.reload()),
    };
    const anywhere = { n: "next", p: "previous", Enter: "onward", l: "list", "?": "help", s: "download", r: "reference" };
    const inForm = {
      j: () => form.move(1),
      k: () => form.move(-1),
      t: () => (openForm(true), form.notes.focus()),
      i: () => (openForm(true), form.count.focus(), form.count.select()),
      Backspace: () => form.takeBack(),
    };
    for (const digit of "0123456789") inForm[digit] = () => form.type(digit);
    [..."abcdefgh"].forEach((letter, at) => (inForm[letter] = () => form.toggleFail(at)));

    function actionFor({ key, target, ctrlKey, metaKey, altKey, repeat, isComposing }) {
      if (isComposing || $("help").open) return null;
      if (target === form.notes || target === form.count) {
        if (key === "Enter" && (ctrlKey || metaKey)) return actions.onward;
        const isLeaving = key === "Escape" || (key === "Enter" && target === form.count);
        return isLeaving ? () => $("heading").focus({ preventScroll: true }) : null;
      }
      if (ctrlKey || metaKey || altKey || repeat) return null;
      if (key === "Enter" && target.closest("button, summary, a")) return null;
      const name = key.length === 1 ? key.toLowerCase() : key;
      return actions[anywhere[name]] ?? (current && !$("form").inert ? inForm[name] : null);
    }

    addEventListener("keydown", (press) => {
      const action = actionFor(press);
      if (!action) return;
      press.preventDefault();
      action();
    });
    $("queue").addEventListener("click", ({ target, detail }) => {
      const control = target.closest("button, [data-item], summary");
      if (detail) control?.blur(); // after a click with the mouse, Enter still means "go on"
      if (control?.dataset.item) go(control.dataset.item);
      else actions[control?.dataset.do]?.();
    });

    for (const id of order) $("strip").appendChild(make("span", { title: queue.items[id].caption })).dataset.item = id;
    sheet.onchange = draw;
    $("who").hidden = true;
    $("queue").hidden = false;
    go(order.includes(address().get("item")) ? address().get("item") : unfinishedAfter(null));
  }

  const seat = queue.orders.length === 1 ? 0 : address().get("seat");
  if (queue.orders[seat]) start(seat);
  else {
    $("who").hidden = false;
    $("who").onclick = ({ target }) => target.dataset.seat && start(target.dataset.seat);
  }
}
