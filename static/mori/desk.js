// Follows the desk's links and forms without a reload. The server renders the same page either way.
(() => {
  const $ = (selector) => document.querySelector(selector);
  const prefetched = new Map();
  const WAITING = "Still waiting for the server. No key decides anything until it answers.";
  let latestRequest = 0;

  async function load(url, options) {
    const response = await fetch(url, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { url: response.url, page };
  }

  async function go(url, { body, remember = true } = {}) {
    const request = ++latestRequest;
    $("#desk").ariaBusy = "true"; // Until the next card is on screen, nothing can be decided.
    const ready = !body && prefetched.get(url);
    if (body) prefetched.clear();
    const overdue = setTimeout(() => announce(WAITING), 4000);
    try {
      const result = await (ready || load(url, body && { method: "POST", body }));
      if (request === latestRequest) show(result, { sent: body, remember });
    } catch {
      prefetched.clear();
      announce("The server did not answer. Nothing here was lost; try again.");
    } finally {
      clearTimeout(overdue);
      if ($("#toast").textContent === WAITING) $("#toast").replaceChildren();
      if (request === latestRequest) {
        $("#desk").ariaBusy = "false";
        document.dispatchEvent(new Event("mori:ready"));
      }
    }
  }

  function show({ url, page }, { sent, remember }) {
    if (!page.querySelector("#desk")) {
      if (!sent || page.querySelector('[name="password"]')) return location.assign(url);
      return announce(page.querySelector("main p")?.textContent ?? "The server could not do that. Try again.");
    }
    const [scrolled, typedIn] = [$(".cards").scrollTop, document.activeElement.id];
    const filter = $("#queue .filters :is(input, select):focus")?.name;
    for (const id of ["#desk", "#navigation", "#chosen"]) $(id).replaceWith(document.importNode(page.querySelector(id), true));
    if (sent) $("#toast").replaceChildren(...page.querySelector("#toast").children);
    const decided = sent && $("#toast [data-settled]");
    if (decided) for (const kind of ["proposal", "reason"]) drafts.shelve(`${kind}-${decided.dataset.settled}`);
    ticks.show($("[data-batch-done]") ? [] : ticks.without(decided ? ticks.idOf(sent.get("seen")) : ""));
    $(".cards").scrollTop = scrolled;
    $(".cards .current")?.scrollIntoView({ block: "nearest" });
    if (remember && url !== location.href) history.pushState(null, "", url);
    document.dispatchEvent(new Event("mori:swapped"));
    const field = $("[open] > #edit") && document.getElementById(typedIn);
    const filtering = filter && $(`#queue .filters [name="${filter}"]`); // More letters may be on their way.
    (filtering || $("#detail [data-focus]") || field || $("#item-title"))?.focus({ preventScroll: true });
    filtering?.setSelectionRange?.(filtering.value.length, filtering.value.length);
    prefetch();
  }

  function announce(text) {
    $("#toast").replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
  }

  const draftedAmong = (tokens) => tokens.map(ticks.idOf).find((id) => drafts.has(`proposal-${id}`));

  async function openDrafted(id) {
    const url = new URL($("#desk").dataset.query, location.href);
    url.searchParams.set("item", id);
    await go(url.href);
    announce("Nothing was approved: this card has unsaved edits. Approve it by itself, or discard them.");
  }

  function prefetch() {
    prefetched.clear();
    const next = $(".cards .current + li a")?.href;
    if (!next) return;
    prefetched.set(next, load(next, { headers: { "X-Prefetch": "1" } }));
    prefetched.get(next).catch(() => prefetched.delete(next));
  }

  document.addEventListener("click", (event) => {
    const { target } = event;
    if (target.closest("[data-opens]")) return $("#keys").showModal();
    const link = target.closest("#desk a");
    if (link?.pathname === location.pathname && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      go(link.href);
    }
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.closest("#desk, #toast")) return;
    event.preventDefault();
    if ($("#desk").ariaBusy === "true") return;
    const edited = form.closest("#detail") && $("#edit[data-edited]");
    const approves = event.submitter?.matches('[data-approves], [value="supersede"]');
    if (edited === form && approves && !form.parentElement.open) return $('[data-key="e"]').click(); // Not unseen.
    const fields = new URLSearchParams(new FormData(form, event.submitter));
    if (edited && approves) for (const [name, value] of new FormData(edited)) fields.set(name, value);
    if (form.id === "bulk") for (const tick of ticks.read()) fields.append("seen", tick);
    const drafted = ["approve", "working"].includes(fields.get("bulk")) && draftedAmong(fields.getAll("seen"));
    if (drafted) return openDrafted(drafted);
    // The page's own query names its project, whatever another tab has chosen since.
    const url = new URL(form.getAttribute("action") ?? $("#desk").dataset.query, location.href);
    if (form.method === "post") return go(url.href, { body: fields });
    url.search = fields;
    go(url.href);
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("#queue .filters select")) target.form.requestSubmit();
  });
  addEventListener("popstate", () => go(location.href, { remember: false }));
  prefetch();
})();
