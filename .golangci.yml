version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled]
formatters:
  enable: [gofmt]
