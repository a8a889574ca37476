// The element of a page that `simbake convert` writes.
declare const simplay: HTMLElement & {
    ready: Promise<void>;
    paused: boolean;
    set(name: string, value: number): void;
    release(name: string): void;
    get(name: string): number;
    seek(seconds: number): void;
};
