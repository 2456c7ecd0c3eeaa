/** Make `shown` look like `fresh`, keeping its nodes, and so their scroll positions and open folds. */
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttributeNode(fresh.getAttributeNode(name).cloneNode());
  }

  const spare = new Map();
  for (const child of shown.childNodes) {
    const key = identityOf(child);
    if (spare.has(key)) spare.get(key).push(child);
    else spare.set(key, [child]);
  }
  const pairs = [...fresh.childNodes].map((child) => [spare.get(identityOf(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();

  let next = shown.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) morph(kept, child);
    if (kept && kept === next) next = next.nextSibling;
    else shown.insertBefore(kept ?? child, next);
  }
}

/** Folds and rows change places as scores come in, so they are known by what they are about. */
function identityOf(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  if (node.id) return `#${node.id}`;
  if (node.matches("details")) return `fold ${node.firstElementChild?.textContent.replace(/[^\p{L}]|s\b/gu, "")}`;
  if (node.matches("tr")) return `row ${node.querySelector("a")?.getAttribute("href")}`;
  return node.matches("div, section, ul, nav") ? `${node.nodeName} ${node.classList[0]}` : node.nodeName;
}
