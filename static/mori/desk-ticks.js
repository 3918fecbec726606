// The desk's selection, which lasts from page to page. A tick is `id:revision`, so a card that
// has changed since it was ticked loses it.
const ticks = (() => {
  const boxes = () => [...document.querySelectorAll('.cards [name="seen"]')];
  const key = () => `mori-ticks:${document.body.dataset.user}:${document.querySelector("#bulk").dataset.view}`;
  const read = () => JSON.parse(sessionStorage.getItem(key())) ?? [];
  const idOf = (tick) => tick.split(":")[0];
  let lastTicked = null;

  function show(ticked = read()) {
    for (const box of boxes()) box.checked = ticked.includes(box.value);
    save(ticked);
  }

  function save(ticked = read()) {
    const here = boxes().map((box) => idOf(box.value));
    const elsewhere = ticked.filter((tick) => !here.includes(idOf(tick)));
    const chosen = [...elsewhere, ...boxes().filter((box) => box.checked).map((box) => box.value)];
    sessionStorage.setItem(key(), JSON.stringify(chosen));
    const label = document.querySelector("#selected");
    if (!label) return;
    label.hidden = !chosen.length;
    label.firstChild.textContent = `${chosen.length} selected${elsewhere.length ? `, ${elsewhere.length} not on this page` : ""}`;
  }

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (target.matches("[data-untick]")) return show([]);
    if (!target.matches('.cards [name="seen"]')) return;
    const ends = [boxes().findIndex((box) => box.value === lastTicked), boxes().indexOf(target)];
    if (shiftKey && ends[0] >= 0) {
      for (const box of boxes().slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = target.checked;
    }
    lastTicked = target.value;
    save();
  });

  show();
  return { idOf, read, show, without: (id) => read().filter((tick) => idOf(tick) !== id) };
})();
