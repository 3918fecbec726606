// Keeps a running job's page up to date, whatever any one request comes back with.
(async () => {
  const warning = document.getElementById("out-of-touch");
  while (document.querySelector("#progress[data-running]")) {
    await new Promise((resolve) => setTimeout(resolve, 1_500));
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(20_000) });
      if (response.redirected) return location.assign(response.url); // The sign-in has expired.
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const [shown, latest] = [document, page].map((each) => each.getElementById("progress"));
      if (latest && latest.outerHTML !== shown.outerHTML) shown.replaceWith(latest);
      warning.hidden = Boolean(latest);
    } catch {
      warning.hidden = false;
    }
  }
})();
