// What the Rust side writes into a page.

type Outcome = "pass" | "unknown" | "fail";
type Heading = "north" | "east" | "south" | "west";

/** `changes` holds pairs of a tick and an index into `values`. */
interface Track<T> { values: T[]; changes: number[] }
interface Moment { at: number; who: string; event: string; detail: string }
interface Verdict { id: string; result: Outcome; explanation: string; at?: number; witness?: string[] }
interface Parting { at: number; who: string; sentence: string }

type Page = { title: string } & (
  | { kind: "run"; run: Run; fault_free: Run | null }
  | { kind: "exploration"; survey: Survey; fault_free: Run; runs: Run[] }
  | { kind: "study"; summary: Study }
  | { kind: "search"; findings: Findings }
);

type Film = HabitatFilm | ScenarioFilm | ColonyFilm;
interface Run<F = Film> {
  summary: string;
  outcome: Outcome;
  verdicts: Verdict[];
  highlights: Moment[];
  /** In base64. */
  receipt: string | null;
  parting: Parting | null;
  film: F;
}
interface Reel { faults: string[]; first: number; last: number }

interface HabitatFilm extends Reel {
  kind: "habitat";
  rows: string[];
  cells: Cell[];
  stations: Station[];
  links: Link[];
  closed: Track<{ a: { x: number; y: number }; b: { x: number; y: number } }[]>;
  work: number[];
  costs: [string, number][];
  log: Moment[] | null;
}
interface Cell {
  name: string;
  mobile: boolean;
  rules: string[];
  slots: string[];
  place: Track<[number, number, Heading]>;
  load: Track<Load>;
  memory: Track<string[]>;
  turn: Track<{ rule: number | null; failure: string | null } | null>;
  work: number;
}
interface Load { spark: { id: number; bit: boolean } | null; material: boolean }
interface Station {
  kind: "source" | "depot" | "beacon" | "valve" | "stock" | "blueprint";
  name: string;
  x: number;
  y: number;
  bit: boolean | null;
  reading: Track<Reading>;
}
interface Reading { amount: number; full: number; off: boolean; text: string }
interface Link {
  name: string;
  /** An index into the cells, followed by the stations. */
  from: number;
  to: number;
  port: string;
  enabled: Track<boolean>;
  longest: number;
  /** Four numbers each: the tick sent, the flight, the fate and the marks. */
  messages: number[];
}

interface ColonyFilm extends Reel {
  kind: "colony";
  rows: string[];
  pawns: Pawn[];
  piles: Pile[];
  log: Moment[];
  details: string[];
}
interface Pawn {
  name: string;
  pose: Track<{ at: [number, number]; doing: string; carrying: number }>;
  needs: Track<[number, number]>;
  agreement: Track<string | null>;
  holds: Track<{ stack: number; supply: number; cell: number; room: number; expires: number }[]>;
}
interface Pile {
  name: string;
  state: Track<{ item: string; at: [number, number]; quantity: number; capacity: number | null } | null>;
}

/** Its times are in nanoseconds. */
interface ScenarioFilm extends Reel {
  kind: "scenario";
  truth: Happening[];
  roles: { id: string; arrivals: Arrival[] }[];
  decisions: Choice[];
}
interface Happening { id: string; at: number; text: string }
interface Arrival { id: string; happened: number; at: number | null; trouble: string | null }
interface Choice {
  id: string;
  rule: string;
  actor: string;
  role: string;
  at: number;
  window_start: number;
  when: string;
  option: string | null;
  true_option: string | null;
  is_wrong: boolean;
  blame: string[];
  evidence: Evidence[];
  evidence_left_out: number;
}
interface Evidence extends Happening {
  received: number | null;
  is_known: boolean;
  is_visible: boolean;
  is_blamed: boolean;
}

interface Survey {
  result: string;
  outcome: Outcome;
  summary: string;
  space: [string, string][];
  verdicts: { id: string; result: Outcome; counts: string[] }[];
  counterexamples: { faults: string[]; fails: string[] }[];
  map: FaultRow[] | null;
}
interface FaultRow { target: string; squares: Record<string, SingleFault[]> }
interface SingleFault { sentence: string; fault: object; fails: string[] }

interface Study {
  name: string;
  phase: string;
  passed: boolean;
  reference: { training: CaseResult[]; transfer: CaseResult[] };
  arms: Arm[];
  comparisons: Variant[];
  controls: Variant[];
  trajectories: Record<string, boolean>;
  probes: Record<string, boolean>;
  capacity: { case: string; passed: boolean }[];
}
interface CaseResult { case: string; passed: boolean; work: number; checks: Record<string, Outcome> }
interface Variant { name: string; trials: CaseResult[]; as_declared: boolean }
interface Arm {
  name: string;
  editable: string[];
  slots: Slot[];
  selected: number | null;
  transfer: CaseResult[];
}
interface Slot {
  sequence: number;
  id: string | null;
  reason: string | null;
  program_bytes: number;
  training: CaseResult[];
  training_work: number;
  proved: boolean | null;
  eligible: boolean;
}

interface Findings {
  cases: string[];
  variations: number;
  starting_work: number;
  evaluations: number;
  rows: {
    max_faults: number | "any";
    tolerance: string;
    work: number | null;
    history: { evaluations: number; work: number }[];
    obstacle: string | null;
  }[];
}
