/* Make way for the first results. It stops asking once the server is gone. */
(async () => {
  const url = document.querySelector("[data-poll]").dataset.poll;
  for (;;) {
    await new Promise((wake) => setTimeout(wake, 1000));
    const state = await fetch(url).then((reply) => reply.json()).catch(() => null);
    if (!state) return;
    if (state.version) return location.reload();
  }
})();
