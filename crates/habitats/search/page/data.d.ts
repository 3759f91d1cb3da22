// What the Rust side writes into a page.

interface Findings {
  cases: string[];
  variations: number;
  starting_work: number;
  evaluations: number;
  /** For each row, each role that was edited and its program. */
  crews: [string, string][][];
  rows: {
    max_faults: number | "any";
    tolerance: string;
    work: number | null;
    history: { evaluations: number; work: number }[];
    obstacle: string | null;
  }[];
}
