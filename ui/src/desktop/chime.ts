const PITCH_HZ = 880;
const VOLUME = 0.06;
const SECONDS = 0.3;
/** An open context keeps the sound device awake. Without a device the tone never ends, so a timer closes it. */
const CLOSE_AFTER_MS = 1_500;

/** A short, quiet tone. */
export function chime() {
  try {
    const audio = new AudioContext();
    setTimeout(() => audio.close().catch(() => {}), CLOSE_AFTER_MS);
    const tone = new OscillatorNode(audio, { frequency: PITCH_HZ });
    const loudness = new GainNode(audio, { gain: 0 });
    const start = audio.currentTime;
    loudness.gain.setValueAtTime(0, start);
    loudness.gain.linearRampToValueAtTime(VOLUME, start + 0.01);
    loudness.gain.exponentialRampToValueAtTime(VOLUME / 100, start + SECONDS);
    tone.connect(loudness).connect(audio.destination);
    tone.start(start);
    tone.stop(start + SECONDS);
  } catch {
    // This machine has no audio. The notification still comes.
  }
}
