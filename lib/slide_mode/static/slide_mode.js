// What JupyterLab loads. A bundler would write this file; our modules import no package, so they
// need no build.

{
  const beside = ((script) => (name) => new URL(name, script).href)(document.currentScript.src);
  const style = { rel: "stylesheet", href: beside("slides.css") };
  (window._JUPYTERLAB ??= {})["bayeslab-slide-mode"] = {
    init() {},
    async get() {
      document.head.append(Object.assign(document.createElement("link"), style));
      import(beside("typing.js")); // JupyterLite has it too: hatch_build.py brings it from website/
      const { plugin } = await import(beside("plugin.js"));
      return () => ({ __esModule: true, default: plugin });
    },
  };
}
