// What a reader of the lab may do to an event or a role, as a schedule writes it.

const SECOND_NS = 1e9;

/**
 * With no role, the fault strikes every role that would get the event.
 * @type {(event: Event, hand: Hand, replay: ScenarioReplay, event_id: string, role?: string) => void}
 */
export function strikeEvent(event, hand, { first, last }, event_id, role) {
  const [target, usual] = [{ event_id, role }, Math.ceil((last - first) / SECOND_NS / 4)];
  hand.offer(event, `${event_id}, on its way to ${role ?? "every role"}`, [
    { label: "Lose it", fault: () => ({ op: "drop", target }) },
    { label: "Delay it", amount: ["by", usual, "seconds"], fault: (by) => ({ op: "delay", target, params: { by_ns: `${by}s` } }) },
    { label: "Double it", amount: ["after", 1, "seconds"], fault: (after) => ({ op: "duplicate", target, params: { count: 1, spacing_ns: `${after}s` } }) },
  ]);
}

/** @type {(event: Event, hand: Hand, replay: ScenarioReplay, role: string) => void} */
export function strikeRole(event, hand, { first }, role) {
  hand.offer(event, role, [{
    label: "Cut it off", amount: ["from", Math.floor(first / SECOND_NS), "seconds"],
    fault: (from) => ({ op: "revoke", params: { role, from_ns: `${from}s` } }),
  }]);
}
