// Stands in the HTML itself, so that the program is fetched and compiled while the page's script is still on its way.
// It comes after the styles, which it therefore waits for. That leaves the script a slow connection's first round trip.
const { wasm = "", wasmBytes } = /** @type {HTMLElement} */ (document.currentScript).dataset;
const WASM_TYPE = "application/wasm";

/** @param {Response} response */
async function followProgress({ body }) {
  const reader = body?.getReader();
  for (let loaded = 0, chunk; (chunk = (await reader?.read())?.value); ) {
    loaded += chunk.byteLength;
    document.querySelector("#splash > progress")?.setAttribute("value", String(loaded / Number(wasmBytes)));
  }
}

async function fetchProgram() {
  // The script and the styles come first, since they are enough to start typing.
  const response = await fetch(wasm, { priority: "low" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  followProgress(response.clone()).catch(() => {});
  // As it came, the response reaches the compiler without passing through any script.
  if (response.headers.get("Content-Type") === WASM_TYPE) return response;
  // Not every file host knows the type.
  return new Response(response.body, { headers: { "Content-Type": WASM_TYPE } });
}

const compiledProgram = (async () => WebAssembly.compileStreaming(fetchProgram()))();
// The page's script reports a failure, once it runs.
compiledProgram.catch(() => {});
Object.assign(globalThis, { compiledProgram });

export {};
