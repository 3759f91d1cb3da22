// What the Rust side writes into a page.

/** Its times are in nanoseconds. */
interface ScenarioReplay extends Replay {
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
