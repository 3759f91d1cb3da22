// What the Rust side writes into a page.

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
  given_up: number[];
  transcript?: { calls: number; runs: number };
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

interface Ranking extends ScoreTable { studies: (ScoreTable & { name: string; record: string })[] }
interface ScoreTable { cases: number; provable: number; scores: Score[] }
interface Score { rank: number; entrant: string; passed: number; proved: number; entries: number; work: number; runs: number }
