// What the server sends, and the parts of Plotly and Streamlit that the modules use.

type Pair = number[];
type Rgb = number[];
type Json = Record<string, any>;

interface Theme { paper: Rgb; ink: Rgb; size: number; dark: boolean; font: string }
interface Mark { name: string; color: string; symbol: string }
/** The `unit` of dates is "days since" a date, and that of anything else is empty. */
interface Axis { title: string; ticks: string[]; unit: string }
interface Point { row: number; x: number; y: number; mark: number; ringed?: number }
interface PlacedPoint extends Point { at: Pair }

/** Counts run across, then up. `empty` is what to call a tile whose count is 0. */
interface TileGrid { window: number[]; across: number; counts: Int32Array; empty: string }
/** Its `side` is a share of its `size`. Its `lines` are its value and its count. */
interface Tile { centre: Pair; size: Pair; side: number; colour: string; ink: string; lines: string[] }

/**
 * From `boards/panels.py`. It has `levels`, or `choice` with `strength`, or `curves`.
 * One from `boards/tile_panels.py` has `tiles`, and `means` in place of `levels`.
 */
interface PanelData {
  title: string;
  about: string;
  colour: string;
  figure?: string;
  points: "plane" | "lanes";
  low: number;
  top: number;
  unit: string;
  levels?: Uint16Array;
  least: number;
  step: number;
  choice: Uint8Array;
  strength: Uint8Array;
  legend?: { name: string; color: string }[];
  chance?: number;
  curves?: { name: string; y: Float64Array; colour: string; fill?: boolean }[];
  bands?: { from: Float64Array; to: Float64Array; colour: string }[];
  threads?: Float64Array[];
  segments?: Float64Array;
  tiles?: TileGrid;
  means?: Float64Array;
  /** The rows to which a decision applies, and what the legend calls one. */
  marked?: Int32Array;
  markedAs?: string;
  /** Whether it stands in for a map that is still being computed. */
  early?: boolean;
}

/** For each client, the number of its last edit that the server has applied. */
type Done = Record<string, number>;
/** A drawing in a report has none of these. */
interface ReturnAddress { workspace?: string; frame?: string; done?: Done }

/** From `boards/board.py` and `ui/drawings.py`. */
interface BoardData extends ReturnAddress {
  axes: Axis[];
  window: number[];
  home: number[];
  classes: Mark[];
  /** The marks of classes with few rows, the rarest last. */
  scarce: number[];
  /** The label of a slice through invented rows, or empty. */
  whatIf: string;
  points: { row: Int32Array; x: Float64Array; y: Float64Array; mark: Uint8Array; ringed: Uint8Array };
  panels: PanelData[];
  headline?: string;
  caption?: string;
  /** Added to the caption while the rows are drawn. */
  aboutDots?: string;
  /** Whether the rows are what it is about, so that no tile is too large for them. */
  dotted?: boolean;
  probe?: number[];
  columns?: number;
  compact?: boolean;
  /** Whether a stroke reruns this board alone. */
  eager?: boolean;
  inspects?: boolean;
  selects?: boolean;
  /** A click on a dot asks for its reasons: as a row of the table, or of the new rows. */
  explains?: "own" | "new";
  tools?: ("paint" | "erase")[];
  canUndo?: boolean;
  blank?: boolean;
}

interface Figure { data: Json[]; layout: Json; title: string; subtitle?: string; margin?: Json }
interface ChartData extends Figure, ReturnAddress { height: number }

interface PageData {
  /** Set, in place of all else, while the server does not know this tab. */
  ask?: string;
  run: string;
  unfinished: boolean;
  /** The checksums of the drawings that this run has sent. */
  drawings: number[];
  done: Done;
  query: string;
  backup: Json[];
  downloads: string[];
  teaching: boolean;
}

type Gesture =
  | { op: "paint"; at: Pair; brush: number; opens: boolean }
  | { op: "erase"; rows: number[]; opens: boolean }
  | { op: "select"; rows: number[] }
  | { op: "explain"; rows: number[]; of: "own" | "new" }
  | { op: "probe"; at: Pair }
  | { op: "zoom"; window: number[] }
  | { op: "lift" | "slice" | "undo" | "reset" | "empty" };
type Edit = Gesture & { n: number; workspace?: string; frame?: string };
type Send = (message: { client: string; edits: Edit[]; request: number }) => void;
/** A number is the brush of that class. */
type Tool = "inspect" | "move" | "erase" | number;

interface Plot extends HTMLElement { on(event: string, listener: (data: any) => void): void }
interface PlotlyLibrary {
  react(node: HTMLElement, data: Json[], layout: Json, config: Json): Promise<Plot>;
  purge(node: HTMLElement): void;
  downloadImage(figure: Json, options: Json): Promise<string>;
}
interface Window { Plotly: PlotlyLibrary }

interface Component {
  parentElement: HTMLElement;
  data: Uint8Array;
  setStateValue(name: string, value: unknown): void;
  setTriggerValue(name: string, value: unknown): void;
}
