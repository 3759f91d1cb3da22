// What the Rust side writes into a page.

type Outcome = "pass" | "unknown" | "fail";

/** `changes` holds pairs of a tick and an index into `values`. */
interface Track<T> { values: T[]; changes: number[] }
interface Moment { at: number; who: string; event: string; detail: string }
interface Verdict { id: string; result: Outcome; explanation: string; at?: number; witness?: string[] }
/** `own` and `other` finish a sentence about `who`, for this run and the one beside it. */
interface Parting { at: number; who: string; own: string | null; other: string | null }

type Page = { title: string } & (
  | { kind: "run"; run: Run; fault_free: Run | null }
  | { kind: "exploration"; survey: Survey; map: FaultRow[] | null; fault_free: Run; runs: Run[] }
  | { kind: "other"; data: never }
);

interface Run<F = Replay> {
  summary: string;
  outcome: Outcome;
  verdicts: Verdict[];
  highlights: Moment[];
  /** In base64. */
  receipt: string | null;
  /** Left out unless it was compared with another run. */
  parting?: Parting | null;
  replay: F;
}
interface Replay { faults: string[]; unit: "tick" | "step" | "nanosecond"; first: number; last: number }
interface LogReplay extends Replay { log: Moment[] }

interface Survey {
  about: string;
  proviso: string | null;
  result: string;
  outcome: Outcome;
  summary: string;
  is_of_states: boolean;
  space: [string, string][];
  verdicts: { id: string; result: Outcome; counts: string[]; why: string | null }[];
  counterexamples: { faults: string[]; fails: string[] }[];
}
interface FaultRow { target: string; squares: Record<string, SingleFault[]> }
interface SingleFault { sentence: string; fault: object; fails: string[]; run: number | null }

/** In the lab, how a model's page lets the reader change the run. Each method but the last opens a menu. */
interface Hand {
  /** Faults to add to the schedule. */
  offer(event: Event, title: string, deeds: Deed[]): void;
  /** Those of the subject's choices after the instant `at` that `labelOf` gives a label. */
  branch<Entry>(event: Event, title: string, at: number, labelOf: (entry: Entry) => string | undefined): void;
  /** A card of all its choices at the cursor. */
  choices(cursor: import("page/state").Cursor): HTMLElement;
}
interface Deed {
  label: string;
  /** A number that the reader may set: the word before it, its usual value, and its unit. */
  amount?: [string, number, string];
  fault(amount: number): object;
}
