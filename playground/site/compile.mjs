// Compiles a folder to the bytecode of Pyodide's own Python, in place: node compile.mjs RUNTIME FOLDER

import path from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(path.join(runtime, "pyodide.mjs")));
const python = await loadPyodide();
python.mountNodeFS("/folder", folder);
python.runPython(`
import pathlib, py_compile

for file in sorted(pathlib.Path("/folder").rglob("*.py")):
    name = "/" + str(file.relative_to("/folder"))
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(file, f"{file}c", name, doraise=True, invalidation_mode=unchecked)
    file.unlink()
`);
