// What the Go half sends: see web/report.go and web/lobby.go.

/** @typedef {{X: number, Y: number}} Vec */
/** @typedef {{Min: Vec, Max: Vec}} Box */
/** @typedef {{Bounds: Box, Walls: Box[], Hill: {Center: Vec, Radius: number}}} Field */
/** @typedef {{Name: string, Base: Vec, Alive: number, Score: number, Gone: boolean}} Army */
/** @typedef {{Name: string, Settings: string, Ready: boolean, Self: boolean}} Member */

/**
 * @typedef {object} Report
 * @property {{Kind: "starting" | "playing" | "quiet" | "finished" | "desync" | "failed", Detail: string}} Status
 * @property {number} Player -1 while only bots play
 * @property {Scene | null} Scene
 */

/**
 * @typedef {object} Scene
 * @property {Field} Field
 * @property {Army[]} Armies
 * @property {{Player: number, Text: string}[] | null} Chat
 * @property {{Pos: Vec, Owner: number}[] | null} Falls
 * @property {number} PausedBy a player or -1, like the next two
 * @property {number} Holder
 * @property {number} Winner
 * @property {number} WinScore
 * @property {number} Frame
 * @property {number} Agreed
 * @property {number} Delay
 * @property {number} RoundTripMs
 * @property {number} BytesSent
 */

export {};
