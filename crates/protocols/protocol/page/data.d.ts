// What src/family/replay.rs writes.

interface ProtocolReplay extends Replay { lanes: ProtocolLane[]; rows: ProtocolRow[]; arrows: ProtocolArrow[] }
interface ProtocolLane { name: string; holdings: ProtocolHolding[] }
interface ProtocolHolding { at: number; state: [string, string][]; disk: [string, string][]; timers: string[]; is_killed: boolean }
interface ProtocolRow {
  at: number;
  kind: string;
  node: string | null;
  is_fault: boolean;
  label: string;
  sentence: string;
  /** Each fact, and the failures that it caused. */
  facts: [string, string[]][];
  is_failure: boolean;
}
interface ProtocolArrow {
  src: string;
  dest: string;
  body: unknown;
  late?: boolean;
  sent: number;
  ended: number | null;
  fate: "in_flight" | "arrived" | "lost";
  is_extra: boolean;
}
