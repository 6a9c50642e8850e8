// Bundles the panel, the widget's loader and the Lab plugin. --watch rebuilds on each change.
import { execSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { context } from "esbuild";

const STATIC = "../paddock_jupyter/static";
const watching = process.argv.includes("--watch");
const common = { bundle: true, format: "esm", target: "es2022", logLevel: "info" };

/** File names carry a hash of their content, and the manifest says which are current. */
const writeManifest = {
  name: "manifest",
  setup(build) {
    build.onEnd(async ({ metafile }) => {
      if (!metafile) return;
      const outputs = Object.entries(metafile.outputs);
      const builtFrom = (source) => outputs.find(([, file]) => file.entryPoint?.endsWith(source));
      const [script, { cssBundle }] = builtFrom("app/mount.tsx");
      const [mathStyle] = builtFrom("katex.min.css");
      const manifest = {
        script: basename(script),
        style: basename(cssBundle),
        mathStyle: basename(mathStyle),
      };
      await writeFile(`${STATIC}/manifest.json`, JSON.stringify(manifest));
    });
  },
};

/** The bundle holds other people's code, whose licences must travel with it. */
const writeLicences = {
  name: "licences",
  setup(build) {
    build.onEnd(async ({ metafile }) => {
      const packageOf = (input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
      const folders = new Set(Object.keys(metafile?.inputs ?? {}).map(packageOf));
      const notices = [];
      for (const folder of [...folders].filter(Boolean).sort()) {
        const { name, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
        const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
        notices.push(`== ${name} (${license})`, file ? await readFile(`${folder}/${file}`) : "");
      }
      await writeFile(`${STATIC}/third-party-licences.txt`, notices.join("\n\n"));
    });
  },
};

/** Lab can load a plugin only after Lab's own builder has packaged it. */
const packForLab = {
  name: "labextension",
  setup(build) {
    build.onEnd(({ errors }) => {
      if (errors.length === 0) execSync("jupyter-builder build .", { stdio: "inherit" });
    });
  },
};

const builds = [
  {
    entryPoints: { panel: "src/app/mount.tsx", math: "katex/dist/katex.min.css" },
    outdir: STATIC,
    entryNames: "[name]-[hash]",
    splitting: true,
    metafile: true,
    // Short class names could collide with another extension's, so they are not minified.
    minifySyntax: true,
    minifyWhitespace: true,
    define: { "process.env.NODE_ENV": '"production"' },
    loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
    plugins: [writeManifest, writeLicences],
    logLevel: watching ? "info" : "warning",
  },
  // Saved in notebooks with each widget's state, so it must stay tiny.
  { entryPoints: ["src/hosts/widget.ts"], outdir: STATIC, minify: true },
  {
    entryPoints: ["src/hosts/plugin.ts"],
    outdir: "lib",
    // What the plugin loads with import() stays out of a Lab in which Paddock is never opened.
    splitting: true,
    packages: "external",
    loader: { ".css": "text" },
    plugins: [packForLab],
  },
];

// In watch mode the old files are kept, because a running Lab may still load them.
for (const folder of watching ? [] : [STATIC, "lib"]) {
  await rm(folder, { recursive: true, force: true });
}
for (const options of builds) {
  const build = await context({ ...common, ...options });
  if (watching) await build.watch();
  else await build.rebuild().finally(() => build.dispose());
}
