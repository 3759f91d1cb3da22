// The first module of the `Script` that a page is given. A replay needs `player`, and any other page `content`.

export function player(runs: Run[], cursor: import("page/state").Cursor): import("page/run").Player;
export function content(title: string, data: never): import("page/dom").Child[];
