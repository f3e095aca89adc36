// The values that cross from Go: view/view.go and web/report.go declare them there.

/** @import {RoomReport, Status} from "/shared/room.js" */

/** @typedef {{X: number, Y: number}} Point */
/** @typedef {{Min: Point, Max: Point}} Box */
/** @typedef {{At: Point, Heading: number, Hit: Box}} Shot */
/** @typedef {{Kind: string, Player: number, Frame: number, Cancelled: boolean}} Cue */

/**
 * @typedef {object} Fighter
 * @property {Point} At
 * @property {number} Facing
 * @property {string} Action
 * @property {number} Age
 * @property {number} Reach
 * @property {boolean} Low
 * @property {boolean} Airborne
 * @property {number} Health
 * @property {number} Wins
 * @property {Box} Hit
 * @property {Box} Hurt
 */

/**
 * @typedef {object} Picture
 * @property {Fighter[]} Fighters
 * @property {Shot[]} Shots
 * @property {number} Frame
 * @property {number} Round
 * @property {"ready" | "fighting" | "over"} Phase
 * @property {number} Clock
 * @property {number} Seconds
 * @property {number} Winner
 */

/**
 * @typedef {object} Meter
 * @property {number} Frame
 * @property {number} Confirmed
 * @property {number} Corrected
 * @property {number} StalledMs
 * @property {number} RoundTripMs
 * @property {number} Loss
 * @property {number} Delay
 * @property {number} Rollbacks
 * @property {number} Deepest
 */

/**
 * @typedef {object} Report
 * @property {Status} Status
 * @property {RoomReport | null} Room
 * @property {Picture} Picture
 * @property {Picture | null} Again
 * @property {{Paused: boolean, Mark: number} | null} Drill
 * @property {Cue[] | null} Cues
 * @property {Meter} Meter
 * @property {number} Player -1 for a watcher
 * @property {string} Mode
 */

export {};
