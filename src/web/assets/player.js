// What a click on the card plays. No audio device is opened before the first click.

import { send } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { prefs } from "./prefs.js";
import { SOUNDS, synthesise } from "./sounds.js";
import { follow } from "./store.js";

/** @import { Sound } from "./sounds.js" */
/** @import { Clip } from "./types.js" */

/** Clicks closer than this many milliseconds belong to one run. */
const RUN_GAP = 3500;

/**
 * A run begins with the first, and goes on with any of the others but the last one played.
 * @template {{name: string}} T
 * @param {T[]} all
 * @param {string | null} last `null` at the start of a run.
 */
function pick(all, last) {
  const others = last === null ? [] : all.slice(1).filter(({ name }) => name !== last);
  return /** @type {T} */ (others[Math.floor(Math.random() * others.length)] ?? all[0]);
}

function openAudio() {
  const context = new AudioContext();
  // The analyser comes first, so that the picture moves to a muted sound too.
  const [analyser, volume] = [new AnalyserNode(context), new GainNode(context)];
  analyser.connect(volume).connect(context.destination);
  follow(["prefs"], () => (volume.gain.value = prefs.muted ? 0 : 1));
  return { context, analyser, samples: new Float32Array(analyser.fftSize) };
}

/**
 * @param {object} stage
 * @param {(name: string | null) => void} stage.onChange With what plays now.
 * @param {(video: HTMLVideoElement) => void} stage.onVideo
 * @param {(why: string) => void} stage.onFailure
 */
export function createPlayer({ onChange, onVideo, onFailure }) {
  /** @type {ReturnType<typeof openAudio> | undefined} */
  let audio;
  /** @type {AbortController | undefined} */
  let playing;
  let last = { name: "", at: -Infinity };

  function stop() {
    if (!playing) return;
    playing.abort();
    playing = undefined;
    // A running context keeps the sound card awake.
    audio?.context.suspend();
    onChange(null);
  }

  /** @param {Clip[]} clips The user's. With none, our own sounds play. */
  function click(clips) {
    stop();
    const at = performance.now();
    /** @type {(Clip | Sound)[]} */
    const all = clips.length > 0 ? clips : SOUNDS;
    const chosen = pick(all, at - last.at < RUN_GAP ? last.name : null);
    last = { name: chosen.name, at };

    const { context, analyser } = (audio ??= openAudio());
    const { signal } = (playing = new AbortController());
    const end = () => signal.aborted || stop();
    context.resume();
    onChange(chosen.name);
    if ("notes" in chosen) {
      signal.addEventListener("abort", synthesise(chosen, analyser, end));
      return;
    }
    playClip(chosen, context, analyser, signal, onVideo)
      .catch((error) => signal.aborted || onFailure(t("cannotPlay", chosen.name, error.message)))
      .finally(end);
  }

  /** The loudness of what is playing, from 0 to 1. */
  function loudness() {
    if (!audio) return 0;
    const { analyser, samples } = audio;
    analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    return Math.min(1, 4 * Math.sqrt(power));
  }

  return { click, stop, loudness };
}

/**
 * Settles when the clip has played to its end.
 * @param {Clip} clip
 * @param {AudioContext} context
 * @param {AudioNode} output
 * @param {AbortSignal} signal
 * @param {(video: HTMLVideoElement) => void} onVideo
 */
async function playClip({ name, isVideo }, context, output, signal, onVideo) {
  const response = await send(`/page/clips/${encodeURIComponent(name)}`, { signal });
  if (!response.ok) throw new Error((await response.json()).error);
  const blob = await response.blob();
  signal.throwIfAborted();
  const media = h("video", { src: URL.createObjectURL(blob), playsinline: true });
  const source = context.createMediaElementSource(media);
  source.connect(output);
  signal.addEventListener("abort", () => {
    source.disconnect();
    media.remove();
    URL.revokeObjectURL(media.src);
    media.removeAttribute("src");
    media.load();
  });
  await new Promise((resolve, reject) => {
    media.onended = resolve;
    media.onerror = () => reject(new Error(t("badClip")));
    media.onplaying = () => isVideo && media.videoWidth > 0 && onVideo(media);
    media.play().catch(reject);
  });
}
