"""The commands. Each is a module with `add_arguments` and `run`; only `serve` and `--project` load the database."""
