// The card's own sounds, which are synthesised as they play.

/**
 * Times are in seconds, and pitches in semitones from middle C. A note glides to its second pitch.
 * @typedef {[start: number, length: number, pitch: number, glideTo?: number]} Note
 * @typedef {{name: string, wave: OscillatorType, notes: Note[]}} Sound
 */

/** @type {(step: number, length: number, pitches: number[], glide?: number) => Note[]} */
const run = (step, length, pitches, glide = 0) =>
  pitches.map((pitch, index) => [index * step, length, pitch, pitch + glide]);

/** @type {Sound[]} The first is the greeting. */
export const SOUNDS = [
  {
    name: "hello",
    wave: "triangle",
    notes: [
      [0, 0.18, 7, 12],
      [0.17, 0.2, 16],
      [0.32, 0.6, 17, 21],
    ],
  },
  {
    name: "boing",
    wave: "triangle",
    notes: [
      [0, 0.35, -12, 14],
      [0.3, 0.25, -8, 10],
      [0.52, 0.2, -5, 7],
    ],
  },
  { name: "bubbles", wave: "sine", notes: run(0.1, 0.13, [5, 14, 9, 17, 12, 21], 9) },
  { name: "bird", wave: "sine", notes: run(0.14, 0.12, [33, 33, 36, 31, 38], -7) },
  { name: "chime", wave: "sine", notes: run(0.13, 0.8, [26, 21, 18, 23, 14]) },
  { name: "stairs", wave: "triangle", notes: run(0.09, 0.24, [2, 6, 9, 11, 14, 18, 21]) },
  {
    name: "yawn",
    wave: "triangle",
    notes: [
      [0, 0.45, 2, 11],
      [0.3, 0.9, 11, -5],
    ],
  },
  { name: "shuffle", wave: "triangle", notes: run(0.16, 0.2, [3, 3, 10, 8, 3, 13, 10, 15]) },
];

/**
 * @param {Sound} sound
 * @param {AudioNode} output
 * @param {() => void} onEnd Also called some time after the sound has been stopped.
 * @returns {() => void} Stops it.
 */
export function synthesise({ wave, notes }, output, onEnd) {
  const { context } = output;
  const hertz = (/** @type {number} */ pitch) => 261.63 * 2 ** (pitch / 12);
  const all = new GainNode(context, { gain: 0.3 });
  all.connect(output);
  let left = notes.length;
  for (const [offset, length, pitch, glideTo = pitch] of notes) {
    const start = context.currentTime + 0.02 + offset;
    const voice = new OscillatorNode(context, { type: wave });
    voice.frequency.setValueAtTime(hertz(pitch), start);
    voice.frequency.exponentialRampToValueAtTime(hertz(glideTo), start + length * 0.7);
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + 0.012);
    envelope.gain.setTargetAtTime(0, start + length * 0.3, length / 7);
    voice.connect(envelope).connect(all);
    voice.onended = () => --left || onEnd();
    voice.start(start);
    voice.stop(start + length);
  }
  return () => all.disconnect();
}
