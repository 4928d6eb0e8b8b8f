"""What an export has in place of `safe_join`, on a library that has none."""

from engine.security.sandbox import ESCAPE_MESSAGE

PYTHON = f'''\
def {{name}}(root: {{Path}}, *parts: str) -> {{Path}}:
    """Resolve a path, symlinks included, and refuse one that is not within the root."""
    if not any({{re}}.match(r"[/\\\\]|[A-Za-z]:", part) or "\\0" in part for part in parts):
        path = root.joinpath(*parts).resolve()
        if path.is_relative_to(root.resolve()):
            return path
    raise ValueError("{ESCAPE_MESSAGE}")'''

# Defaults give the parameters their types, so that it is JavaScript too.
TYPESCRIPT = f"""\
/** Resolve each symlink on the way, whether or not the path exists. */
function realPath(start = "", parts = [""], links = 0) {{
  let current = start;
  for (const part of parts) {{
    for (const name of part.split("/").flatMap((each) => each.split(path.sep))) {{
      const next = path.join(current, name);
      const target = linkTarget(next);
      if (target === undefined) {{
        current = next;
      }} else if (links < 40) {{
        const from = path.isAbsolute(target) ? path.parse(target).root : current;
        current = realPath(from, [target.slice(path.parse(target).root.length)], links + 1);
      }} else {{
        throw new Error("{ESCAPE_MESSAGE}");
      }}
    }}
  }}
  return current;
}}

function linkTarget(file = "") {{
  try {{
    return readlinkSync(file);
  }} catch {{
    return undefined;
  }}
}}

/** Resolve a path, and refuse one that is not within the root. */
function safeJoin(root = "", parts = [""]) {{
  if (!parts.some((part) => /^(?:[/\\\\]|[A-Za-z]:)|\\0/.test(part))) {{
    const top = path.parse(root).root;
    const base = realPath(top, [root.slice(top.length)]);
    const file = realPath(base, parts);
    if (path.relative(base, file).split(path.sep)[0] !== ".." && file.startsWith(base)) {{
      return file;
    }}
  }}
  throw new Error("{ESCAPE_MESSAGE}");
}}"""
