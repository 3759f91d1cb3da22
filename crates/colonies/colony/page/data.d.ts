// What the Rust side writes into a page.

interface ColonyReplay extends Replay {
  rows: string[];
  pawns: Pawn[];
  piles: Pile[];
  log: Moment[];
  details: string[];
  /** The tick at which each message is sent, its kind, and the pawn that it is from or to. */
  mail: [number, "reply" | "dispatch", string][];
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
  state: Track<{ item: string; at: [number, number]; quantity: number; capacity: number | null }>;
}
