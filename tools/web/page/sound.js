// Plays the model's voices through Web Audio. The player says how loud each is in either ear; the browser decodes.

const GLIDE_S = 0.02; // a jump in loudness would click
const QUIETEST = 1e-4;

/** @typedef {import("./core.js").Voice} Voice */

/** One voice's way to the two ears. */
class Channel {
    /** @type {AudioBufferSourceNode | null} */
    source = null;
    due = false; // it is to start once its sound is decoded

    /** @param {ChannelMergerNode} ears */
    constructor(ears) {
        this.gains = [0, 1].map((ear) => {
            const gain = new GainNode(ears.context, { gain: 0, channelCount: 1, channelCountMode: "explicit" });
            gain.connect(ears, 0, ear);
            return gain;
        });
    }

    stop() {
        this.source?.stop();
        this.source = null;
    }

    /**
     * @param {AudioBuffer} buffer
     * @param {Voice} voice
     */
    start(buffer, voice) {
        this.stop();
        const { context } = this.gains[0];
        const source = new AudioBufferSourceNode(context, { buffer, loop: voice.loops, playbackRate: voice.pitch });
        source.onended = () => (this.source = this.source === source ? null : this.source);
        this.gains.forEach((gain, ear) => {
            source.connect(gain);
            gain.gain.setValueAtTime(voice.loops ? 0 : voice.gains[ear], context.currentTime);
        });
        source.start();
        this.source = source;
        this.due = false;
    }

    /** @param {Voice} voice */
    follow(voice) {
        const now = this.gains[0].context.currentTime;
        this.source?.playbackRate.setTargetAtTime(voice.pitch, now, GLIDE_S);
        this.gains.forEach((gain, ear) => gain.gain.setTargetAtTime(voice.gains[ear], now, GLIDE_S));
    }
}

export class Sound {
    #context = new AudioContext();
    #ears = new ChannelMergerNode(this.#context, { numberOfInputs: 2 });
    /** @type {Map<number, AudioBuffer | null>} By sound; null until it is decoded, and if it cannot be. */
    #buffers = new Map();
    /** @type {Map<number, Channel>} By voice. */
    #channels = new Map();
    /** @type {number[]} By voice. */
    #starts = [];
    #audible = true;
    #core;

    /**
     * Browsers allow this only once the user has touched the page.
     * @param {import("./core.js").Core} core
     */
    constructor(core) {
        this.#core = core;
        // The sounds of a whole train add up to more than the device takes.
        const limiter = new DynamicsCompressorNode(this.#context, { threshold: -3, knee: 0, ratio: 20 });
        this.#ears.connect(limiter).connect(this.#context.destination);
    }

    close() {
        this.#context.close();
    }

    /** @param {boolean} audible */
    setAudible(audible) {
        if (audible !== this.#audible) {
            this.#audible = audible;
            audible ? this.#context.resume() : this.#context.suspend();
        }
    }

    update() {
        this.#core.voices().forEach((voice, index) => {
            const restarted = voice.starts > (this.#starts[index] ?? voice.starts);
            this.#starts[index] = voice.starts;
            if (this.#audible) {
                this.#follow(index, voice, restarted);
            }
        });
    }

    /**
     * @param {number} index
     * @param {Voice} voice
     * @param {boolean} restarted
     */
    #follow(index, voice, restarted) {
        const heard = voice.pitch > 0 && Math.max(...voice.gains) > QUIETEST;
        if (!this.#channels.has(index) && heard && (voice.loops || restarted)) {
            this.#channels.set(index, new Channel(this.#ears));
        }
        const channel = this.#channels.get(index);
        if (!channel) {
            return;
        }
        channel.due = heard && (voice.loops ? !channel.source : channel.due || restarted);
        const buffer = channel.due && this.#buffer(voice.sound);
        if (buffer) {
            channel.start(buffer, voice);
        }
        if (voice.loops && !heard && channel.gains.every(({ gain }) => gain.value <= QUIETEST)) {
            channel.stop();
        } else if (channel.source) {
            channel.follow(voice);
        }
    }

    /** @param {number} sound */
    #buffer(sound) {
        if (!this.#buffers.has(sound)) {
            const { name, file } = this.#core.sound(sound);
            this.#buffers.set(sound, null);
            this.#context.decodeAudioData(file).then(
                (buffer) => this.#buffers.set(sound, buffer),
                () => console.warn(`simplay: this browser cannot decode the sound '${name}'`),
            );
        }
        return this.#buffers.get(sound);
    }
}
