// Runs a Python script in real Pyodide, with numpy and nothing else.
// Usage: node pyodide_runner.mjs NUMPY_WHEEL FOLDER. It runs FOLDER/script.py, with FOLDER as the current folder.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [wheel, folder] = process.argv.slice(2);
const pyodide = await loadPyodide();
await pyodide.loadPackage(wheel, { messageCallback() {} });
pyodide.mountNodeFS("/job", folder);
pyodide.FS.chdir("/job");
pyodide.runPython(readFileSync(`${folder}/script.py`, "utf8"));
