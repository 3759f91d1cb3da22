// What the Rust side writes into a page.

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
