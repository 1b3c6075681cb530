// Conveniences only: every form and link works without this file.

// A page that the browser kept whole for Back may no longer show what is saved.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A double click is one action, also where its second half lands on the next page.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button, .terms a")) event.preventDefault();
});

// A choice made by pointer is final. The keyboard passes other options on its way, and ends with Enter.
let byKeyboard = false;
document.addEventListener("pointerdown", () => (byKeyboard = false));
document.addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.key !== "Enter" || !event.target.matches("select[data-submits]")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
document.addEventListener("change", ({ target }) => {
  if (!byKeyboard && target.matches("select[data-submits]")) target.form.requestSubmit();
});

// Records a judgment or a mark without reloading, so that the page and the focus stay where they are.
for (const form of document.querySelectorAll("form.verdict")) {
  let sending = Promise.resolve();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending = sending.then(() => record(form, event.submitter));
  });
}

async function record(form, chosen) {
  const response = await fetch(form.action, {
    method: "POST",
    body: new URLSearchParams(new FormData(form, chosen)),
    headers: { accept: "application/json" },
    redirect: "manual",
    keepalive: true,
  }).catch(() => null);
  const saved = response?.type === "opaqueredirect";
  form.querySelector("output").value = saved ? "" : `Not saved: ${await problemOf(response)}`;
  if (!saved) return;
  const takenBack = chosen.value === "";
  for (const button of form.querySelectorAll("button")) {
    const pressed = button === chosen && !takenBack;
    button.setAttribute("aria-pressed", pressed);
    button.value = pressed ? "" : button.dataset.verdict;
  }
}

async function problemOf(response) {
  if (!response) return "the server has stopped.";
  return response.json().then(({ error }) => error, () => response.statusText);
}

// Follows a fetch. Only the parts marked data-live are replaced, so nothing that is being typed is lost.
while (document.querySelector("[data-live] progress")) {
  await new Promise((resolve) => setTimeout(resolve, 700));
  const text = await fetch(location.href).then((response) => response.text(), () => null);
  if (text === null) continue;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const finished = !fresh.querySelector("[data-live] progress");
  for (const part of document.querySelectorAll("[data-live]")) {
    const inUse = part !== document.activeElement && part.contains(document.activeElement);
    if (finished || !inUse) part.replaceChildren(...(fresh.getElementById(part.id)?.childNodes ?? []));
  }
}
