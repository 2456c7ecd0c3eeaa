/* Keep the report up to date in place. It asks nothing while the tab is hidden or text is selected. */
(async () => {
  const PAUSE = 1000;
  const PAUSE_WHEN_LOST = 30000;
  const live = document.getElementById("live");

  async function get(url) {
    const reply = await fetch(url);
    if (!reply.ok) throw new Error(reply.statusText);
    return reply;
  }

  async function catchUp() {
    const state = await (await get(live.dataset.poll)).json();
    if (state.version === live.dataset.version) return;
    const fresh = new DOMParser().parseFromString(await (await get(location.pathname)).text(), "text/html");
    const focused = document.activeElement;
    const anchor = [...document.querySelectorAll("main > *")].find((part) => part.getBoundingClientRect().bottom > 0);
    const top = anchor?.getBoundingClientRect().top;
    morph(document.querySelector("main"), fresh.querySelector("main"));
    document.title = fresh.title;
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    if (scrollY && anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  for (let isLost = false; ; ) {
    await new Promise((wake) => setTimeout(wake, isLost ? PAUSE_WHEN_LOST : PAUSE));
    if (document.hidden || !getSelection().isCollapsed) continue;
    isLost = await catchUp().then(() => false, () => true);
    document.getElementById("lost").hidden = !isLost;
  }
})();
