- id: uri-playground-check
  name: check MCP resource templates
  description: Finds templates that the SDK refuses or never reaches, and pinned outcomes that no longer hold.
  entry: uri-playground check
  language: python
  files: '(\.py|\.uris\.toml)$'
