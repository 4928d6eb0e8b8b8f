- id: uri-playground-check
  name: check MCP resource templates
  description: Finds templates that the library refuses or never reaches, and pins that no longer hold.
  entry: uri-playground check .
  language: python
  files: '\.(py|toml|m?[jt]s)$'
  pass_filenames: false
