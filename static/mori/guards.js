// Tries guards as they are typed, without a reload. With no script, the form opens a page of its own.
(() => {
  const FIELDS = ["guards", "scope", "paths"];
  let [latest, timer] = [0, 0];

  async function refresh(form) {
    const [request, body] = [++latest, new URLSearchParams(new FormData(form))];
    for (const name of FIELDS) body.set(name, document.getElementById(`id_${name}`)?.value ?? body.get(name));
    const tried = FIELDS.map((name) => body.get(name)).join("\n");
    const isKnown = tried === (form.dataset.tried ?? FIELDS.map((name) => form.elements[name].value).join("\n"));
    if (isKnown) body.set("no_backtest", "on");
    const parts = [...form.querySelectorAll(isKnown ? '[data-part="verdict"]' : "[data-part]")];
    try {
      const page = new DOMParser().parseFromString(await (await fetch(form.action, { method: "POST", body })).text(), "text/html");
      if (request !== latest) return;
      form.dataset.tried = tried;
      for (const part of parts) part.replaceChildren(...page.querySelector(`[data-part="${part.dataset.part}"]`).childNodes);
    } catch {
      parts.at(-1).textContent = "The server did not answer. Try again.";
    }
  }

  document.addEventListener("input", ({ target }) => {
    const form = document.querySelector("[data-trial]");
    if (!form || !target.matches('#id_guards, #id_scope, #id_paths, [data-trial] [name="call"]')) return;
    if (target.id === "id_guards") form.closest("section").hidden = false;
    clearTimeout(timer);
    timer = setTimeout(refresh, 300, form);
  });

  // Before the desk's own listener, which takes any form for a decision.
  document.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-trial]")) return;
    event.preventDefault();
    event.stopPropagation();
    refresh(event.target);
  }, true);
})();
