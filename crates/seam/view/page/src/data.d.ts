// What the Rust side writes into a page.

type Outcome = "pass" | "unknown" | "fail";

/** `changes` holds pairs of a tick and an index into `values`. */
interface Track<T> { values: T[]; changes: number[] }
interface Moment { at: number; who: string; event: string; detail: string }
interface Verdict { id: string; result: Outcome; explanation: string; at?: number; witness?: string[] }
interface Parting { at: number; who: string; sentence: string }

type Page = { title: string } & (
  | { kind: "run"; run: Run; fault_free: Run | null }
  | { kind: "exploration"; survey: Survey; fault_free: Run; runs: Run[] }
  | { kind: "other"; data: never }
);

interface Run<F = Replay> {
  summary: string;
  outcome: Outcome;
  verdicts: Verdict[];
  highlights: Moment[];
  /** In base64. */
  receipt: string | null;
  parting: Parting | null;
  replay: F;
}
interface Replay { faults: string[]; unit: "tick" | "step" | "nanosecond"; first: number; last: number }
interface LogReplay extends Replay { log: Moment[] }

interface Survey {
  result: string;
  outcome: Outcome;
  summary: string;
  is_of_states: boolean;
  space: [string, string][];
  verdicts: { id: string; result: Outcome; counts: string[] }[];
  counterexamples: { faults: string[]; fails: string[] }[];
  map: FaultRow[] | null;
}
interface FaultRow { target: string; squares: Record<string, SingleFault[]> }
interface SingleFault { sentence: string; fault: object; fails: string[] }
