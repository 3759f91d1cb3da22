// What a reader of the lab may do to a message or a node: those of the open steps that concern it.

/** @typedef {{ kind: string, src?: string, dest?: string, body?: unknown, node?: string, side?: string[], name?: string, choice?: number, cut?: number }} Step */

/** @type {Record<string, string>} */
const ON_MESSAGE = { drop: "Lose it", delay: "Delay it", duplicate: "Double it" };
/** @type {Record<string, string>} */
const ON_NODE = { crash: "Crash it", kill: "Stop it for good", partition: "Cut it off", timeout: "Fire too soon:" };

/** @type {(labels: Record<string, string>, step: Step) => string | undefined} */
const label = (labels, { kind, name, choice, cut }) =>
  (cut === undefined && labels[kind] ? `${labels[kind]}${name ? ` ${name}` : ""}${choice === undefined ? "" : `, with choice ${choice}`}` : undefined);

/**
 * The fault takes the place of the step that ended the message.
 * @type {(event: Event, hand: Hand, arrow: ProtocolArrow) => void}
 */
export function strikeMessage(event, hand, { src, dest, body, sent, ended, fate }) {
  const text = JSON.stringify(body);
  const labels = fate === "arrived" ? ON_MESSAGE : { deliver: "Deliver it", ...ON_MESSAGE };
  hand.branch(event, `${text} from ${src} to ${dest}`, ended === null ? sent : ended - 1, (/** @type {Step} */ step) =>
    (step.src === src && step.dest === dest && JSON.stringify(step.body) === text ? label(labels, step) : undefined));
}

/** @type {(event: Event, hand: Hand, node: string, at: number) => void} */
export function strikeNode(event, hand, node, at) {
  hand.branch(event, `${node}, after step ${at}`, at, (/** @type {Step} */ step) =>
    ((step.node ?? step.side?.[0]) === node ? label(ON_NODE, step) : undefined));
}
