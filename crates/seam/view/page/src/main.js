// Unpacks the page's data and draws whichever kind of page it is.

import { badge, fill, header } from "page/dom";
import { explorationPage } from "page/exploration";
import * as model from "page/model";
import { Playback, receiptLink } from "page/run";
import { unpack } from "page/unpack";

/** @param {Page} page */
function draw(page) {
  switch (page.kind) {
    case "run":
      return [
        header(page.title, badge(page.run.outcome), page.run.summary, receiptLink(page.run, page.title)),
        ...new Playback(page.run, page.fault_free, new AbortController().signal).cards(),
      ];
    case "exploration":
      return explorationPage(page);
    case "other":
      return model.content(page.title, page.data);
  }
}

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
fill(main, draw(await unpack()));
main.removeAttribute("aria-busy");
