// What is typed into a form with `data-draft="NAME"` stays in this browser until it is saved or
// discarded. Only the fields that were changed are kept, each with what it held before.
const drafts = (() => {
  const LIFE = 30 * 86_400_000;
  const PREFIX = "mori-draft:";
  const all = (selector) => document.querySelectorAll(selector);
  const key = (name) => `${PREFIX}${document.body.dataset.user}:${name}`;
  const read = (name) => JSON.parse(localStorage.getItem(key(name)))?.fields ?? {};
  const drop = (name) => localStorage.removeItem(key(name));
  const has = (name) => Object.keys(read(name)).length > 0;
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

  function move(name, from, to) {
    if (from.getItem(key(name))) to.setItem(key(name), from.getItem(key(name)));
    from.removeItem(key(name));
  }

  // A decided card's draft waits in this tab, in case the decision is undone.
  const shelve = (name) => move(name, localStorage, sessionStorage);

  function served(field) {
    if (field instanceof RadioNodeList) return [...field].find((radio) => radio.defaultChecked)?.value;
    if (field.type === "checkbox") return field.defaultChecked;
    return field.options ? ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value : field.defaultValue;
  }

  function mark(form) {
    const isEdited = "echoed" in form.dataset || has(form.dataset.draft);
    form.toggleAttribute("data-edited", isEdited);
    const notice = document.querySelector(`[data-draft-notice="${form.dataset.draft}"]`);
    if (notice) notice.hidden = !isEdited;
    return notice;
  }

  function restore() {
    for (const form of all("form[data-draft]")) {
      const contested = [];
      move(form.dataset.draft, sessionStorage, localStorage);
      for (const [name, { value, was, label }] of Object.entries(read(form.dataset.draft))) {
        const field = form.elements.namedItem(name);
        if (!field) continue;
        if (![was, value].includes(served(field))) contested.push(label);
        field[field.type === "checkbox" ? "checked" : "value"] = value;
      }
      const remark = mark(form)?.querySelector("span");
      if (remark && contested.length) remark.textContent = `Someone else has since changed: ${contested.join(", ")}.`;
    }
    for (const section of all("[data-draft-of][hidden]")) {
      const fields = section.dataset.draftOf.split(" ").flatMap((name) => Object.values(read(name)));
      section.querySelector("pre").textContent = fields.map(({ label, value }) => `${label}: ${value}`).join("\n");
      section.hidden = !fields.length;
    }
  }

  document.addEventListener("input", ({ target: field }) => {
    const name = field.form?.dataset.draft;
    if (!name || field.type === "password") return;
    const fields = read(name);
    const legend = field.type === "radio" ? field.closest("fieldset").querySelector("legend") : null;
    const label = ((legend ?? field.labels[0])?.firstChild.textContent ?? field.ariaLabel).trim();
    fields[field.name] = { was: served(field.form.elements.namedItem(field.name)), ...fields[field.name], value: valueOf(field), label };
    if (fields[field.name].was === valueOf(field)) delete fields[field.name];
    localStorage.setItem(key(name), JSON.stringify({ at: Date.now(), fields }));
    mark(field.form);
  });

  document.addEventListener("click", ({ target }) => target.dataset?.discard && drop(target.dataset.discard));

  // A plain form's draft goes once the next page says that it was saved.
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented) sessionStorage.setItem("mori-sent", event.target.dataset.draft ?? "");
  });
  if (document.querySelector("main > [data-succeeded]")) drop(sessionStorage.getItem("mori-sent"));
  sessionStorage.removeItem("mori-sent");

  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(PREFIX) && JSON.parse(localStorage[name]).at < Date.now() - LIFE) localStorage.removeItem(name);
  }
  document.addEventListener("mori:swapped", restore);
  restore();
  return { has, shelve };
})();
