version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Several embedded groups of options have a method of one name, so the group is spelt out.
      - {linters: [staticcheck], text: QF1008}
formatters:
  enable: [gofmt, golines]
  settings:
    golines: {max-len: 120, tab-len: 4, reformat-tags: false, chain-split-dots: false}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
