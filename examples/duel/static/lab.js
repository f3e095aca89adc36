// The network lab's controls and readings.

import { element, write } from "/shared/page.js";

/** @import {Meter} from "./types.js" */

/** @param {string} id */
export const control = (id) => element(id, HTMLInputElement);
export const mode = element("mode", HTMLSelectElement);

/** @type {(n: number) => string} */
const frames = (n) => `${n} frame${n === 1 ? "" : "s"}`;

/**
 * Until the player moves the slider, a bot gets some lag to show off, and a friend's link is left as it is.
 * @param {boolean} simulated
 */
export function suggestLag(simulated) {
  control("lag").defaultValue = simulated ? "40" : "0";
}

/** Returns the settings as web/lab.go takes them, and shows each beside its slider. */
export function settings() {
  const [LagMs, JitterMs, loss, Delay] = ["lag", "jitter", "loss", "delay"].map((id) => control(id).valueAsNumber);
  write("lag-value", `${LagMs} ms`);
  write("jitter-value", `${JitterMs} ms`);
  write("loss-value", `${loss} %`);
  write("delay-value", Delay < 0 ? "automatic" : frames(Delay));
  return { LagMs, JitterMs, Loss: loss / 100, Delay, Mode: mode.value, Smoothing: control("smoothing").checked, Dummy: element("dummy", HTMLSelectElement).value };
}

/** @param {Meter} meter */
export function showMeter(meter) {
  write("round-trip", `${Math.round(meter.RoundTripMs)} ms`);
  write("lost", `${Math.round(meter.Loss * 100)} %`);
  write("delayed", frames(meter.Delay));
  write("rollbacks", String(meter.Rollbacks));
  write("deepest", frames(meter.Deepest));
  write("stalled", `${(meter.StalledMs / 1000).toFixed(1)} s`);
}
