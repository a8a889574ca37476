// Where a package's bytes come from: the page itself, or a server, by ranges. They are kept in blocks of one size.

const FETCHED_BLOCK_BYTES = 32 << 10;
const MOST_REQUESTS = 6; // at once

export class Source {
    /** @type {Map<number, Uint8Array>} */
    blocks = new Map();

    /**
     * @param {string} name for messages
     * @param {number} size
     * @param {number} blockBytes
     */
    constructor(name, size, blockBytes) {
        this.name = name;
        this.size = size;
        this.blockBytes = blockBytes;
    }

    /**
     * Fills `buffer`, or returns false if some of its bytes have yet to come.
     * @param {number} offset
     * @param {Uint8Array} buffer
     */
    read(offset, buffer) {
        let whole = true;
        for (let done = 0; done < buffer.length; ) {
            const start = (offset + done) % this.blockBytes;
            const count = Math.min(this.blockBytes - start, buffer.length - done);
            const block = this.block(Math.floor((offset + done) / this.blockBytes));
            if (block) {
                buffer.set(block.subarray(start, start + count), done);
            }
            whole &&= block !== undefined;
            done += count;
        }
        return whole;
    }

    /** @param {number} index */
    block(index) {
        return this.blocks.get(index);
    }

    /** Whether a read has asked for bytes that have not come. */
    get waiting() {
        return false;
    }

    /** Gets those bytes, and resolves when some have come. */
    async fetchWanted() {}
}

/** @param {string} text */
export function fromBase64(text) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) {
        bytes[i] = binary.charCodeAt(i);
    }
    return bytes;
}

/** A package in pieces of base64, all of one length but the last. Each is decoded when it is first read. */
export class EmbeddedSource extends Source {
    #pieces;

    /** @param {string[]} pieces */
    constructor(pieces) {
        const sizes = pieces.map((text) => Math.floor((text.length * 3) / 4) - text.slice(-2).split("=").length + 1);
        const size = sizes.reduce((sum, each) => sum + each);
        super("the page's package", size, Math.max(sizes[0], 1));
        this.#pieces = pieces;
    }

    /** @param {number} index */
    block(index) {
        if (!this.blocks.has(index)) {
            try {
                this.blocks.set(index, fromBase64(this.#pieces[index]));
            } catch {
                this.blocks.set(index, new Uint8Array()); // the package's own checksums report the damage
            }
            this.#pieces[index] = "";
        }
        return super.block(index);
    }
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @param {string} [range] such as "0-99"
 */
async function download(url, signal, range) {
    try {
        const response = await fetch(url, { signal, headers: range ? { Range: `bytes=${range}` } : {} });
        if (!response.ok) {
            throw new Error(`the server answers ${response.status}`);
        }
        const bytes = new Uint8Array(await response.arrayBuffer());
        const size = response.headers.get("Content-Range")?.split("/")[1];
        return { bytes, isPart: response.status === 206, size: Number(size) };
    } catch (cause) {
        const reason =
            url.protocol === "file:"
                ? "a browser reads it only from a web server, and not from the disk"
                : /** @type {Error} */ (cause).message;
        throw new Error(`Cannot fetch ${nameOf(url)}: ${reason}.`, { cause });
    }
}

/** @param {URL} url */
function nameOf(url) {
    return url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
}

class RemoteSource extends Source {
    /** @type {Set<number>} Blocks that were missed, in that order, and that no request is for. */
    #wanted = new Set();
    /** @type {Set<number>} Blocks that are on their way. */
    #requested = new Set();
    /** @type {Set<Promise<void>>} */
    #requests = new Set();
    #url;
    #signal;

    /**
     * @param {URL} url
     * @param {number} size
     * @param {AbortSignal} signal
     */
    constructor(url, size, signal) {
        super(nameOf(url), size, FETCHED_BLOCK_BYTES);
        this.#url = url;
        this.#signal = signal;
    }

    /** @param {number} index */
    block(index) {
        if (!this.blocks.has(index) && !this.#requested.has(index)) {
            this.#wanted.add(index);
        }
        return super.block(index);
    }

    get waiting() {
        return this.#wanted.size + this.#requests.size > 0;
    }

    async fetchWanted() {
        for (const index of this.#wanted) {
            if (this.#requests.size < MOST_REQUESTS) {
                const request = this.#fetchAround(index).finally(() => this.#requests.delete(request));
                this.#requests.add(request);
            }
        }
        if (this.#requests.size) {
            await Promise.race(this.#requests);
        }
    }

    /**
     * Fetches a wanted block together with its wanted neighbours.
     * @param {number} index
     */
    async #fetchAround(index) {
        let first = index;
        while (this.#wanted.has(first - 1)) {
            first--;
        }
        let end = first;
        while (this.#wanted.delete(end)) {
            this.#requested.add(end++);
        }
        const [from, to] = [first * this.blockBytes, Math.min(end * this.blockBytes, this.size)];
        try {
            const { bytes, isPart, size } = await download(this.#url, this.#signal, `${from}-${to - 1}`);
            if (isPart ? size !== this.size || bytes.length !== to - from : bytes.length !== this.size) {
                throw new Error(`${this.name} has changed on the server. Load the page again.`);
            }
            this.keep(isPart ? first : 0, bytes);
        } finally {
            while (end > first) {
                this.#requested.delete(--end);
            }
        }
    }

    /**
     * @param {number} first a block
     * @param {Uint8Array} bytes
     */
    keep(first, bytes) {
        for (let at = 0; at < bytes.length; at += this.blockBytes) {
            this.blocks.set(first + at / this.blockBytes, bytes.subarray(at, at + this.blockBytes));
        }
    }
}

/**
 * A server that knows no ranges, or hides the size from another site's page, sends the whole package at once.
 * @param {URL} url
 * @param {AbortSignal} signal
 * @returns {Promise<Source>}
 */
export async function openRemote(url, signal) {
    let start = await download(url, signal, `0-${FETCHED_BLOCK_BYTES - 1}`);
    if (start.isPart && !start.size) {
        start = await download(url, signal);
    }
    const source = new RemoteSource(url, start.isPart ? start.size : start.bytes.length, signal);
    source.keep(0, start.bytes);
    return source;
}
