# The hooks run the tools that `scripts/setup test` installs, so they always agree with scripts/test.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^(paddock_jupyter/.*\.py|scripts/.*\.py|pyproject\.toml)$
        pass_filenames: false
      - id: import-linter
        name: import-linter
        entry: .venv/bin/lint-imports --no-logo
        language: system
        files: ^(paddock_jupyter/.*\.py|pyproject\.toml)$
        pass_filenames: false
      - id: front-end
        name: Biome and tsc
        # Node is in .venv too.
        entry: bash -c 'PATH="$PWD/.venv/bin:$PATH" npm --prefix js run check'
        language: system
        files: ^(js/|biome\.json$)
        pass_filenames: false
