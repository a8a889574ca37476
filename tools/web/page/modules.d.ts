// What the bundler supplies.

declare module "*.css" {
    const text: string;
    export default text;
}

// The WebAssembly program, compressed by gzip, in base64.
declare module "simplay-program" {
    const text: string;
    export default text;
}

// The script that Emscripten writes for it.
declare module "simplay-glue" {
    export interface Program {
        HEAPU8: Uint8Array<ArrayBuffer>;
        HEAPU32: Uint32Array;
        HEAPF32: Float32Array;
        HEAPF64: Float64Array;
        GL: {
            registerContext(gl: WebGL2RenderingContext, attributes: object): number;
            makeContextCurrent(handle: number): void;
        };
        ccall(name: string, returns: "number", types: string[], values: unknown[]): number;
        UTF8ToString(address: number): string;
    }

    export default function start(host: {
        instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
        read(offset: number, size: number, address: number): boolean;
        print(line: string): void;
        printErr(line: string): void;
    }): Promise<Program>;
}
