// Conveniences only: every form and link works without this file.

for (const select of document.querySelectorAll("select[data-submits]")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

// Records a judgment or a mark without reloading, so that the page and the focus stay where they are.
for (const form of document.querySelectorAll("form.verdict")) {
  let sending = Promise.resolve();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    sending = sending.then(() => record(form, event.submitter));
  });
}

async function record(form, chosen) {
  const body = new URLSearchParams(new FormData(form, chosen));
  const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  const saved = response?.type === "opaqueredirect";
  form.querySelector("output").value = saved ? "" : await problemOf(response);
  if (!saved) return;
  const takenBack = chosen.value === "";
  for (const button of form.querySelectorAll("button")) {
    const pressed = button === chosen && !takenBack;
    button.setAttribute("aria-pressed", pressed);
    button.value = pressed ? "" : button.dataset.verdict;
  }
}

async function problemOf(response) {
  if (!response) return "Not saved: the server has stopped.";
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return `Not saved: ${(page.querySelector(".problem") ?? page.body).textContent}`;
}
