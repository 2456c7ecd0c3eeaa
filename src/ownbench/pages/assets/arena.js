/* A vote is stored before the next pair is asked for. The server counts a ticket once. */
{
  const form = document.getElementById("ballot");
  const problem = form.querySelector(".problem");
  const buttons = [...form.querySelectorAll("button")];

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    for (const button of buttons) button.disabled = true;
    try {
      await post(form.action, { ticket: form.dataset.ticket, choice: event.submitter.value });
      history.scrollRestoration = "manual";
      location.reload();
    } catch (error) {
      problem.textContent = `${error.message} Try again.`;
      problem.hidden = false;
      for (const button of buttons) button.disabled = false;
    }
  });

  document.addEventListener("keydown", (press) => {
    // A key that is held down would vote on pairs that nobody has read.
    if (press.repeat || press.ctrlKey || press.metaKey || press.altKey) return;
    buttons.find((button) => button.dataset.key === press.key.toLowerCase())?.click();
  });
}
