// The desk's keyboard. A key does what a click on the control with that `data-key` does.
// A key that may be a part of someone's typing does nothing, or goes to the open panel's field.
(() => {
  const $ = (selector) => document.querySelector(selector);

  function move(direction) {
    const current = $(".cards .current");
    const row = current ? current[`${direction}ElementSibling`] : $(".cards li");
    const pageLink = [...document.querySelectorAll("#queue .pager a")].find((link) => link.text.toLowerCase() === direction);
    (row?.querySelector("a") ?? pageLink)?.click();
  }

  function step(offset) {
    const marks = [...document.querySelectorAll("#detail :is(ins, del, mark)")].filter((mark) => mark.offsetParent);
    const place = marks.indexOf($(".stepped"));
    marks[place]?.classList.remove("stepped");
    const mark = marks.at((place < 0 && offset < 0 ? -1 : place + offset) % marks.length);
    mark?.classList.add("stepped");
    mark?.scrollIntoView({ block: "center" });
  }

  const moves = {
    j: () => move("next"),
    k: () => move("previous"),
    n: () => step(1),
    p: () => step(-1),
    x: () => $('.cards .current [name="seen"]')?.click(),
    o: () => $("#detail a.source")?.click(),
    u: () => ($("#detail .back").offsetParent ? $("#detail .back").click() : $(".cards .current a")?.focus()),
    "/": () => $('#queue [name="q"]').focus(),
  };

  const TEXT = 'textarea, select, input:not([type="checkbox"], [type="radio"], [type="hidden"])';
  const panel = () => $(".decide [open] form, #detail [data-panel]");
  let lastCommand = { key: "", at: 0 };
  let held = ""; // Typed while a card was loading.
  const PAUSING = 3;
  let strays = { count: 0, at: 0 };

  // After one stray key the shortcuts wait for a second; after three, for Esc or a click.
  const isTyping = () => strays.count >= PAUSING || (strays.count > 0 && Date.now() - strays.at < 1000);

  function countStrays(count) {
    strays = { count: count && count + (isTyping() ? strays.count : 0), at: Date.now() };
    $("#paused").hidden = strays.count < PAUSING;
  }

  function enterPanel() {
    const field = panel()?.querySelector(TEXT);
    if (field && !document.activeElement.matches(TEXT)) {
      field.focus();
      field.setSelectionRange(field.value.length, field.value.length);
    }
    return field;
  }

  function hold(event) {
    event.preventDefault();
    if (event.key.length === 1 && !event.repeat) held += event.key;
  }

  // Held keys that move or open a panel are obeyed in order. Any other would decide a card unseen,
  // so it is refused, and so is all that follows until Esc.
  document.addEventListener("mori:ready", () => {
    const areCommands = lastCommand.key && !isTyping() && !panel() && !$('[type="search"]:focus');
    while (areCommands && /^[jk]+$/.test(held)) {
      const [key] = held;
      held = held.slice(1);
      moves[key]();
      if ($("#desk").ariaBusy === "true") return;
    }
    const opener = areCommands && /^[erd]/.test(held) && $(`summary[data-key="${held[0]}"]`);
    if (opener) opener.click();
    const text = held.slice(opener ? 1 : 0);
    held = "";
    if (!text) return;
    if (!enterPanel() && !$('[type="search"]:focus')) return countStrays(PAUSING);
    const field = document.activeElement;
    field.setRangeText?.(text, field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });

  function command(event) {
    const { key } = event;
    const control = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
    const followsALetter = control && "npuo".includes(lastCommand.key || "-") && Date.now() - lastCommand.at < 400;
    if (key === " " && !isTyping()) return;
    event.preventDefault();
    if (isTyping() || followsALetter || !(moves[key] || control)) return countStrays(1);
    lastCommand = { key, at: Date.now() };
    if (moves[key]) return moves[key]();
    if (!event.repeat && control.checkVisibility()) control.click();
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isCharacter = key.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);
    if (key === "Escape") {
      countStrays(0);
      $(".decide [open]")?.removeAttribute("open");
      return $("#item-title")?.focus({ preventScroll: true });
    }
    if ($("#desk").ariaBusy === "true") return (isCharacter || key === "Enter") && hold(event);
    if (key === "Enter") {
      lastCommand = { key: "", at: 0 };
      const submits = event.ctrlKey || event.metaKey;
      const isAccident = event.repeat || (isTyping() && !target.matches(TEXT)) || target.matches("#edit :is(input, select)");
      if (submits || isAccident) event.preventDefault();
      return submits && !event.repeat && target.closest("form")?.querySelector("button")?.click();
    }
    if (!isCharacter || target.matches(TEXT) || $("#keys").open) return;
    if (key === " " && target.matches("[data-focus]")) return (event.preventDefault(), countStrays(1)); // Nobody moved there.
    const pressesAControl = key === " " && target.matches("button, summary, input") && !isTyping();
    if (pressesAControl || enterPanel()) return;
    if (document.documentElement.dataset.shortcuts !== "off") command(event);
  });

  document.addEventListener("click", (event) => {
    if (event.detail) countStrays(0);
    if (event.target.name === "reason") event.target.form.dataset.reasonChosen = "";
    const details = event.target.closest(".decide summary")?.parentElement;
    if (!details || details.open) return;
    event.preventDefault(); // Opened here and now, so that the very next key finds its field.
    details.open = true;
    (details.querySelector('[name="reason"]:checked') ?? enterPanel()).focus();
  });

  // A reason in the reviewer's own words is not the preset one that happened to be ticked.
  document.addEventListener("input", ({ target }) => {
    const { form } = target;
    if (target.name !== "note" || "reasonChosen" in form.dataset || !form.elements.reason[0].checked) return;
    form.elements.reason.value = "other";
    form.querySelector('[name="reason"]:checked').dispatchEvent(new Event("input", { bubbles: true }));
  });
})();
