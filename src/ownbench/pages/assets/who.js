/* The name lives in this browser, so a link copied from someone else's does not pass you off as them. */
{
  const address = new URL(location);
  const form = document.getElementById("who");
  const kept = localStorage.getItem("name");
  const plain = (name) => name?.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase();

  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    localStorage.setItem("name", form.elements.name.value);
    address.searchParams.set("name", form.elements.name.value);
    address.hash = "";
    location.assign(address);
  });

  if (address.hash === "#change") {
    if (form) form.elements.name.value = kept ?? "";
  } else if (plain(address.searchParams.get("name")) !== plain(kept)) {
    if (kept === null) address.searchParams.delete("name");
    else address.searchParams.set("name", kept);
    document.body.hidden = true;
    location.replace(address);
  }
}
