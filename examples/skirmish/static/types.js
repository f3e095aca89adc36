// What the Go half sends: see web/report.go.

/** @import {RoomReport, Status} from "/shared/room.js" */

/** @typedef {{X: number, Y: number}} Vec */
/** @typedef {{Min: Vec, Max: Vec}} Box */
/** @typedef {{Bounds: Box, Walls: Box[], Hill: {Center: Vec, Radius: number}}} Field */
/** @typedef {{Name: string, Base: Vec, Alive: number, Score: number, Gone: boolean}} Army */

/**
 * @typedef {object} Report
 * @property {Status} Status
 * @property {RoomReport | null} Room
 * @property {number} Player -1 for a watcher, and while only bots play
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
