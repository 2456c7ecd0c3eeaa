document.querySelector("#ask")?.addEventListener("click", () => document.querySelector("#confirm").showModal());

document.querySelector("#reveal")?.addEventListener("click", async ({ target }) => {
  target.disabled = true;
  try {
    await post(target.dataset.url, {});
    location.reload();
  } catch (error) {
    Object.assign(document.querySelector("#problem"), { textContent: error.message, hidden: false });
    target.disabled = false;
  }
});

for (const button of document.querySelectorAll(".copy")) {
  const link = button.previousElementSibling;
  link.addEventListener("focus", () => link.select());
  button.addEventListener("click", () => {
    link.select();
    // The clipboard API is absent over plain HTTP, except on loopback.
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  });
}
