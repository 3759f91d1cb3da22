// Unpacks the page's data and draws whichever kind of page it is.

import { badge, fill, header } from "page/dom";
import { explorationPage } from "page/exploration";
import * as model from "page/model";
import { receiptLink, runCards } from "page/run";

/** @returns {Promise<Page>} */
async function unpack() {
  const packed = atob(document.getElementById("data")?.textContent ?? "");
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {Page} page */
function draw(page) {
  switch (page.kind) {
    case "run":
      return [
        header(page.title, badge(page.run.outcome), page.run.summary, receiptLink(page.run, page.title)),
        ...runCards(page.run, page.fault_free, new AbortController().signal),
      ];
    case "exploration":
      return explorationPage(page);
    case "other":
      return [model.content(page.title, page.data)];
  }
}

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
fill(main, draw(await unpack()));
main.removeAttribute("aria-busy");
