// Runs first in each worker that loads Python. Pyodide only logs a download that fails, and counts
// nothing, so its fetches come through here. The page hears { bytes }, { isWaiting } and { fatal }.
{
  const plainFetch = fetch;
  const fail = (error) => (postMessage({ fatal: error.message }), new Promise(() => {}));
  const download = async (address) => {
    const response = await plainFetch(address).catch(fail);
    if (!response.ok) await fail(new Error(`the server answered ${response.status}`));
    const [reader, chunks] = [response.body.getReader(), []];
    for (let part; !(part = await reader.read().catch(fail)).done; chunks.push(part.value)) {
      postMessage({ bytes: part.value.length });
    }
    // Not every server knows this type, without which a browser will not compile Python.
    return new Response(new Blob(chunks), { headers: { "Content-Type": "application/wasm" } });
  };

  // Each second in which the worker has nothing to do but wait for a file. A busy one sends nothing.
  let [unfinished, ticker] = [0, null];
  self.fetch = (address, options) => {
    if (!/\/(_python|static\/pypi)\//.test(address.url ?? address)) return plainFetch(address, options);
    if (++unfinished === 1) ticker = setInterval(() => postMessage({ isWaiting: true }), 1000);
    return download(address).finally(() => --unfinished || clearInterval(ticker));
  };
}
