// Asking the server, with the token that the page was opened with.

/** @type {(code: string, message: string, hint: string) => Refusal} */
const refusal = (code, message, hint) => ({ is_of_run: false, problems: [{ code, message, hint, severity: "error" }] });

/**
 * Gives nothing once `signal` has been aborted, so an answer that is no longer wanted is never seen.
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {object} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Route] | Refusal | null>}
 */
export async function ask(route, body, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const answer = await fetch(`/${route}${location.search}`, request)
    .then(async (response) => (response.ok ? response.json() : refusal("lab_failed", await response.text(), "load the page again")))
    .catch(() => refusal("lab_ended", "the lab no longer answers", "start `crewlab lab` again, and open the address that it prints"));
  return signal?.aborted ? null : answer;
}

/** Of the questions that are asked through one of these, only the latest is answered. */
export class Latest {
  #asking = new AbortController();

  /** Gives up on the question that is out, and gives the signal for the next. */
  next() {
    this.#asking.abort();
    this.#asking = new AbortController();
    return this.#asking.signal;
  }
}
