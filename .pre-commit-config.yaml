# These use the ruff that pins.txt names, which `python run.py lint` installs.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: python run.py tidy
        language: system
        types: [python]
        require_serial: true
