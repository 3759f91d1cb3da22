// A ranking: how the entrants did on the cases that were held back, over all studies and in each.

import { badge, card, header, html, note, table } from "page/dom";
import { counted, grouped } from "page/words";

/** @param {ScoreTable} results */
function scores({ cases, provable, scores }) {
  const rows = scores.map(({ rank, entrant, passed, proved, entries, work, runs }) => [
    `${rank}`, html("strong", {}, entrant), `${passed} of ${cases}`, provable ? `${proved} of ${provable}` : "–",
    entries ? grouped(work) : "no entry", grouped(runs),
  ]);
  return table(["rank", "entrant", "passed", "proved", "work", "runs"], rows, [2, 3, 4, 5]);
}

/**
 * @param {string} title
 * @param {Ranking} ranking
 */
export function content(title, ranking) {
  const { studies, cases } = ranking;
  const over = studies.length === 1 ? "1 study" : `${studies.length} studies`;
  return [
    header(title, badge("pass", "admitted"), `${counted(ranking.scores.length, "entrant")} on ${counted(cases, "held-back case")} of ${over}`),
    card("overall", "Overall", scores(ranking),
      note("Passed: held-back cases won. Proved: those on which no fault within the study's tolerance breaks the entry. "
        + "Work is on all the held-back cases, and runs are those spent on tries. Each column breaks the ties of the one before.")),
    ...studies.map((study, index) => card(`study-${index + 1}`, study.name, studies.length > 1 && scores(study),
      note(`Record ${study.record.slice(0, 23)}…`))),
  ];
}
