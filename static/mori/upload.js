// Sends the form without leaving it, since a browser cannot be given its chosen files back.
(() => {
  const form = document.getElementById("upload");
  const outcome = document.getElementById("outcome");
  const say = (text, kind = "") => outcome.replaceChildren(Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text }));

  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new FormData(form, event.submitter);
    const buttons = form.querySelectorAll("button");
    for (const button of buttons) button.disabled = true;
    say(body.has("preview") ? "Reading the files…" : "Sending the files…");
    try {
      const response = await fetch(location.href, { method: "POST", body });
      if (response.redirected) return location.assign(response.url);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const answer = page.getElementById("outcome");
      if (answer) outcome.replaceChildren(...answer.childNodes);
      else say(`${page.querySelector("main p:not(.brand)")?.textContent ?? `The server answered ${response.status}.`} Your files are still chosen.`, "bad");
    } catch {
      say("The files could not be sent: the server is not answering, or one has changed since you chose it.", "bad");
    } finally {
      for (const button of buttons) button.disabled = false;
    }
    outcome.scrollIntoView({ block: "nearest" });
  });
})();
