// What src/session.rs answers. A schedule is the JSON text of each of its entries.

type Schedule = string[];

interface LabStart { title: string; command: string; schedule: Schedule; script: string | null }

interface Problem {
  code: string;
  message: string;
  severity: "error" | "warning";
  hint?: string;
  notes?: string[];
  file?: string;
  path?: string;
  line?: number;
  column?: number;
  /** Its line: before the mark, the mark, and after it. */
  excerpt?: string[] | null;
}
interface Refusal { problems: Problem[]; is_of_run: boolean }

interface Shown {
  version: number;
  script: string;
  about: string;
  warnings: Problem[];
  lists_steps: boolean;
  /** What was played. */
  schedule: Schedule;
  run: Run;
  beside: Run | null;
  parting?: Parting | null;
}
interface OpenChoice { entry: string; sentence: string; is_fault: boolean }
interface Broken { survey: Survey; schedules: Schedule[] }
interface Shrunk { schedule: Schedule; verdict: string; faults_before: number; faults: number; minimal: boolean }

interface Answers {
  run: Shown;
  choices: { before: Schedule; open: OpenChoice[] };
  break: Broken;
  shrink: Shrunk;
  progress: { progress: { faults: number | "any"; done: number; total: number; visited: number } | null };
  saves: { version: number };
  again: { version: number };
}
