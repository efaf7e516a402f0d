// What only the site has: its links to sections, the breakdown's search, and the badges' Markdown.

// Following such a link would replace the reader's choices, which are in the address too.
for (const link of document.querySelectorAll("#sections a")) {
  const section = byId(link.hash.slice(1));
  link.hidden = section.hidden;
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    section.querySelector("#badges > details")?.setAttribute("open", "");
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  };
}

// Without --url, only the browser knows where the page is published. A file is published nowhere.
const isOnTheWeb = /^https?:$/.test(location.protocol);
for (const shown of document.querySelectorAll("pre.markdown")) {
  const { image, anchor } = shown.dataset;
  const whole = (path) => {
    const { origin, pathname } = new URL(path, location.href);
    return origin + pathname.replace(/[()[\]]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  };
  const page = whole("").replace(/\/index\.html$/, "/");
  const markdown = `[![conformance](${whole(image)})](${page}#${anchor})`;
  shown.replaceWith(copyable(isOnTheWeb && byId("no-url") ? markdown : shown.textContent));
}
if (isOnTheWeb) byId("no-url")?.remove();

// The badges of release 1.1 link to the vectors of one score, but their readers want the score.
for (const score of document.querySelectorAll("a.score")) {
  if (addressOf(readAddress(score.hash)) === addressOf(chosen)) {
    score.focus({ preventScroll: true });
    score.scrollIntoView({ block: "center" });
  }
}
