// Sounds made from a few numbers, so that the games need no audio files.

/**
 * @typedef {object} Tone
 * @property {OscillatorType | "noise"} wave
 * @property {number} from pitch in hertz
 * @property {number} to
 * @property {number} seconds
 * @property {number} volume 0 to 1
 */

/** @type {{audio: AudioContext, noise: AudioBuffer} | undefined} */
let device;

// A browser allows sound only once the player has pressed something.
for (const type of ["keydown", "click"]) {
  addEventListener(type, () => {
    if (device) return void device.audio.resume();
    const audio = new AudioContext();
    const noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
    noise.copyToChannel(Float32Array.from({ length: noise.length }, () => Math.random() * 2 - 1), 0);
    device = { audio, noise };
  });
}

/**
 * Plays tones together, and returns a function that cuts them short.
 * @param {Tone[]} tones
 * @returns {() => void}
 */
export function play(tones) {
  if (device?.audio.state !== "running") return () => {};
  const { audio, noise } = device;
  const sources = tones.map(({ wave, from, to, seconds, volume }) => {
    const end = audio.currentTime + seconds;
    const gain = new GainNode(audio);
    gain.gain.setValueAtTime(volume, audio.currentTime).exponentialRampToValueAtTime(0.001, end);
    const pitched = wave === "noise" ? new BiquadFilterNode(audio, { type: "bandpass" }) : new OscillatorNode(audio, { type: wave });
    pitched.frequency.setValueAtTime(from, audio.currentTime).exponentialRampToValueAtTime(to, end);
    pitched.connect(gain).connect(audio.destination);
    const source = pitched instanceof OscillatorNode ? pitched : new AudioBufferSourceNode(audio, { buffer: noise });
    if (source !== pitched) source.connect(pitched);
    source.start();
    source.stop(end);
    return source;
  });
  return () => sources.forEach((source) => source.stop());
}
