// What the Rust side writes into a page.

type Heading = "north" | "east" | "south" | "west";

interface HabitatReplay extends Replay {
  rows: string[];
  cells: Cell[];
  stations: Station[];
  links: Link[];
  children: BuiltChild[];
  closed: Track<{ a: { x: number; y: number }; b: { x: number; y: number } }[]>;
  work: number[];
  costs: [string, number][];
  log: Moment[];
  /** The tick of the first moment that the log has no room for. */
  log_cut: number | null;
}
interface Cell {
  name: string;
  mobile: boolean;
  is_built: boolean;
  rules: string[];
  slots: string[];
  place: Track<[number, number, Heading]>;
  load: Track<Load>;
  memory: Track<string[]>;
  turn: Track<{ rule: number | null; failure: string | null } | null>;
  /** What its rules saw as its turn began, and why each before the one that fired did not. */
  before: Track<{ memory: string[]; reasons: string[] } | null>;
  work: number;
}
interface BuiltChild {
  name: string;
  parent: string;
  born: number | null;
  edits: { tick: number; rule: number; from: string; to: string; slot: string; text: string }[];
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
